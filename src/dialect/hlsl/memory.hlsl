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
#define COHERENT globallycoherent
#else
#define COHERENT
#endif
COHERENT RWByteAddressBuffer views[65536] : register(u0);

uint argument32(uint offset) {
    uint row = offset / 16;
    uint4 words = row < 4 ? (row < 2 ? (row == 0 ? call.row0 : call.row1) : (row == 2 ? call.row2 : call.row3))
                          : (row < 6 ? (row == 4 ? call.row4 : call.row5) : (row == 6 ? call.row6 : call.row7));
    uint column = offset / 4 % 4;
    return column < 2 ? (column == 0 ? words.x : words.y) : (column == 2 ? words.z : words.w);
}
uint64_t argument64(uint offset) { return join_words(argument32(offset), argument32(offset + 4)); }

// The lowering gives each access its address's `provenance`: the offset of the one argument that it comes
// from, or this. With one argument, every lane uses the same view, which the device then looks up only once.
static const uint ANY_PROVENANCE = 128;

// Makes the statement `before table[index]after`. An index outside the table could remove the device.
#define ON(table, before, after)                                                  \
    if (provenance != ANY_PROVENANCE) {                                           \
        before table[argument32(provenance + 4) % 65536] after;                   \
    } else {                                                                      \
        before table[NonUniformResourceIndex(uint(address >> 32) % 65536)] after; \
    }

uint load32(uint64_t address, uint provenance) { ON(views, return, .Load(uint(address))) }
void store32(uint64_t address, uint value, uint provenance) { ON(views, , .Store(uint(address), value)) }

// In DXIL, Load4 is one access. For SPIR-V, DXC makes four of it, each with a bounds check of its own. Vulkan
// lets a view be declared with several types, which gives the one access back.
#ifdef __spirv__
[[vk::binding(0)]] COHERENT RWStructuredBuffer<uint2> pairs[65536];
[[vk::binding(0)]] COHERENT RWStructuredBuffer<uint4> vectors[65536];
uint2 load_pair(uint64_t address, uint provenance) { ON(pairs, return, [uint(address) / 8]) }
uint4 load128(uint64_t address, uint provenance) { ON(vectors, return, [uint(address) / 16]) }
void store_pair(uint64_t address, uint2 value, uint provenance) { ON(pairs, , [uint(address) / 8] = value) }
void store128(uint64_t address, uint4 value, uint provenance) { ON(vectors, , [uint(address) / 16] = value) }
#else
uint2 load_pair(uint64_t address, uint provenance) { ON(views, return, .Load2(uint(address))) }
uint4 load128(uint64_t address, uint provenance) { ON(views, return, .Load4(uint(address))) }
void store_pair(uint64_t address, uint2 value, uint provenance) { ON(views, , .Store2(uint(address), value)) }
void store128(uint64_t address, uint4 value, uint provenance) { ON(views, , .Store4(uint(address), value)) }
#endif

uint64_t load64(uint64_t address, uint provenance) {
    uint2 words = load_pair(address, provenance);
    return join_words(words.x, words.y);
}
void store64(uint64_t address, uint64_t value, uint provenance) {
    store_pair(address, uint2(uint(value), uint(value >> 32)), provenance);
}

// The whole word is loaded. It is inside the view, and its other bytes go no further.
uint word_around(uint64_t address, uint provenance) { ON(views, return, .Load(uint(address) & ~3u)) }
uint load8(uint64_t address, uint provenance) { return word_around(address, provenance) >> uint(address) % 4 * 8 & 255; }

// The first word is the one that was loaded, and the last is the byte's address.
uint finish_load8(uint4 load) { return uint(int(load.x << (24 - load.w % 4 * 8)) >> 24); }
uint4 start_load8_in_group(uint64_t address, bool wanted, uint instead, uint provenance) {
    uint word = 0;
    if (wanted) word = word_around(address, provenance);
    return uint4(word, 0, 0, wanted ? uint(address) : instead);
}
uint load8_in_group(uint64_t address, uint provenance) {
    return finish_load8(start_load8_in_group(address, true, 0, provenance));
}

// The word's other bytes may be another item's, which another thread is storing.
void store8(uint64_t address, uint value, uint provenance) {
    uint shift = uint(address) % 4 * 8;
    ON(views, , .InterlockedAnd(uint(address) & ~3u, ~(255u << shift)))
    ON(views, , .InterlockedOr(uint(address) & ~3u, (value & 255) << shift))
}

// Likewise for half a word of shared memory, as shader model 6.0 has no 16-bit types.
#define STORE_HALF(word, shift, value)             \
    {                                              \
        uint placed = (value) << (shift);          \
        InterlockedAnd(word, ~(0xffffu << shift)); \
        InterlockedOr(word, placed);               \
    }

uint atomic_add32(uint64_t address, uint value, uint provenance) {
    uint before;
    ON(views, , .InterlockedAdd(uint(address), value, before))
    return before;
}
uint atomic_min32(uint64_t address, uint value, uint provenance) {
    uint before;
    ON(views, , .InterlockedMin(uint(address), value, before))
    return before;
}

uint load32_in_group(uint64_t address, uint provenance) { return load32(address, provenance); }
void store32_in_group(uint64_t address, uint value, uint provenance) { store32(address, value, provenance); }
uint load32_relaxed(uint64_t address, uint provenance) { return load32(address, provenance); }
void store32_relaxed(uint64_t address, uint value, uint provenance) { store32(address, value, provenance); }
