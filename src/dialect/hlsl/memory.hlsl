// The dialect for Direct3D 12, part two: memory. backends/d3d12/backend.cpp has the root signature.
//
// An address has an offset in its low word, and in its high word the index of a raw view in one descriptor
// table, which holds all the device's buffers. Past the end of a view, loads give 0 and stores do nothing.

// The root constants, which cannot be arrays.
struct Call {
    uint4 row0, row1, row2, row3, row4, row5, row6, row7;  // The kernel's arguments.
    uint2 grid;                                            // See group_count.
};
#ifdef __spirv__  // DXC can also compile this for Vulkan, to run it where there is no Direct3D.
[[vk::push_constant]]
#endif
ConstantBuffer<Call> call : register(b0);

// Without this word, a group may go on reading its own cached copy of what another has stored.
#if GROUPS_RACE
globallycoherent
#endif
RWByteAddressBuffer views[65536] : register(u0);

// An index outside the table could remove the device.
#define VIEW(address) views[NonUniformResourceIndex(uint((address) >> 32) % 65536)]

uint argument32(uint offset) {
    uint row = offset / 16;
    uint4 words = row < 4 ? (row < 2 ? (row == 0 ? call.row0 : call.row1) : (row == 2 ? call.row2 : call.row3))
                          : (row < 6 ? (row == 4 ? call.row4 : call.row5) : (row == 6 ? call.row6 : call.row7));
    uint column = offset / 4 % 4;
    return column < 2 ? (column == 0 ? words.x : words.y) : (column == 2 ? words.z : words.w);
}
uint64_t argument64(uint offset) { return join_words(argument32(offset), argument32(offset + 4)); }

uint load32(uint64_t address) { return VIEW(address).Load(uint(address)); }
uint64_t load64(uint64_t address) {
    uint2 words = VIEW(address).Load2(uint(address));
    return join_words(words.x, words.y);
}
uint4 load128(uint64_t address) { return VIEW(address).Load4(uint(address)); }

void store32(uint64_t address, uint value) { VIEW(address).Store(uint(address), value); }
void store64(uint64_t address, uint64_t value) {
    VIEW(address).Store2(uint(address), uint2(uint(value), uint(value >> 32)));
}
void store128(uint64_t address, uint4 value) { VIEW(address).Store4(uint(address), value); }

// The whole word is loaded. It is inside the view, and its other bytes go no further.
uint word_around(uint64_t address) { return VIEW(address).Load(uint(address) & ~3u); }
uint load8(uint64_t address) { return word_around(address) >> uint(address) % 4 * 8 & 255; }
uint load8_in_group(uint64_t address) {
    return uint(int(word_around(address) << (24 - uint(address) % 4 * 8)) >> 24);
}

// The word's other bytes may be another item's, which another thread is storing.
void store8(uint64_t address, uint value) {
    uint shift = uint(address) % 4 * 8;
    VIEW(address).InterlockedAnd(uint(address) & ~3u, ~(255u << shift));
    VIEW(address).InterlockedOr(uint(address) & ~3u, (value & 255) << shift);
}

// Likewise for half a word of shared memory, as shader model 6.0 has no 16-bit types.
#define STORE_HALF(word, shift, value)             \
    {                                              \
        uint placed = (value) << (shift);          \
        InterlockedAnd(word, ~(0xffffu << shift)); \
        InterlockedOr(word, placed);               \
    }

uint atomic_add32(uint64_t address, uint value) {
    uint before;
    VIEW(address).InterlockedAdd(uint(address), value, before);
    return before;
}
uint atomic_min32(uint64_t address, uint value) {
    uint before;
    VIEW(address).InterlockedMin(uint(address), value, before);
    return before;
}

uint load32_in_group(uint64_t address) { return load32(address); }
void store32_in_group(uint64_t address, uint value) { store32(address, value); }
uint load32_relaxed(uint64_t address) { return load32(address); }
void store32_relaxed(uint64_t address, uint value) { store32(address, value); }
