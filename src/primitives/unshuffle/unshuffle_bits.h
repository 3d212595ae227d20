// Undoes a bit shuffle. A group takes tiles of an item's elements. A thread loads a word from each of the
// eight bit planes of one byte plane, and transposes them into 32 bytes of that plane. The group passes those
// through shared memory, and weaves them as unshuffle_bytes does. An item that is not regular is done the
// same way with single bytes, which go straight to their places. It uses no wave operations.
#include "primitives/unshuffle/interleave.h"

const uint TILE_WORDS = UNSHUFFLE_TILE_BYTES / 4;

// The tile's byte planes, end to end. A spare word after every 32 gives the threads of a wave a bank each,
// although their words are 8 apart.
SHARED(uint, byte_planes, TILE_WORDS + TILE_WORDS / 32);
FN uint padded(uint word) { return word + word / 32; }

// Transposes four squares of 8 bits by 8, one in each byte of the words. Before, word b holds bit b of 32
// elements. Afterwards, byte m of word k is element 8m + k.
FN Held transpose_bits(Held held) {
    UNROLL
    for (uint pair = 0; pair < 4; ++pair)
        exchange_fields(held.words[2 * pair], held.words[2 * pair + 1], 1, 0x55555555u);
    UNROLL
    for (uint pair = 0; pair < 4; ++pair) {
        uint word = pair / 2 * 4 + pair % 2;
        exchange_fields(held.words[word], held.words[word + 2], 2, 0x33333333u);
    }
    UNROLL
    for (uint word = 0; word < 4; ++word)
        exchange_fields(held.words[word], held.words[word + 4], 4, 0x0f0f0f0fu);
    return held;
}

FN void stage_in_order(Held held) {
    uvec4 early = transpose_bytes(held.words[0], held.words[1], held.words[2], held.words[3]);
    uvec4 late = transpose_bytes(held.words[4], held.words[5], held.words[6], held.words[7]);
    uint at = padded(HELD_WORDS * flat_thread_index());
    byte_planes[at] = early.x;
    byte_planes[at + 1] = late.x;
    byte_planes[at + 2] = early.y;
    byte_planes[at + 3] = late.y;
    byte_planes[at + 4] = early.z;
    byte_planes[at + 5] = late.z;
    byte_planes[at + 6] = early.w;
    byte_planes[at + 7] = late.w;
}

// `planes` is where the tile starts in the first bit plane, and `stride` the distance to the next.
FN void weave_words(Address tile, Address planes, u64 stride, uint elements, uint element_bytes) {
    uint threads_per_plane = UNSHUFFLE_THREADS / element_bytes;
    uint plane = flat_thread_index() / threads_per_plane;
    // A thread past the end loads the last word, so that no load is in a branch.
    uint offset = min(4 * (flat_thread_index() % threads_per_plane), elements / 8 - 4);
    Held held;
    UNROLL
    for (uint bit = 0; bit < 8; ++bit) held.words[bit] = load32(planes + (8 * plane + bit) * stride + offset);
    stage_in_order(transpose_bits(held));
    group_sync_shared();

    UNROLL
    for (uint i = 0; i < HELD_WORDS; ++i) {
        uint plane_start = plane_of(element_bytes, i) * HELD_WORDS * threads_per_plane;
        held.words[i] = byte_planes[padded(plane_start + plane_word_of(element_bytes, i))];
    }
    store_interleaved(tile, elements * element_bytes, element_bytes, held);
    group_sync_shared();
}

// A thread takes one byte of eight elements.
FN void weave_bytes(Address tile, Address planes, u64 stride, uint elements, uint element_bytes) {
    for (uint at = flat_thread_index(); at < elements / 8 * element_bytes; at += UNSHUFFLE_THREADS) {
        uint plane = at % element_bytes;
        uint octet = at / element_bytes;
        Held held;
        UNROLL
        for (uint bit = 0; bit < 8; ++bit)
            held.words[bit] = load8(planes + (8 * plane + bit) * stride + octet);
        held = transpose_bits(held);
        UNROLL
        for (uint k = 0; k < 8; ++k) store8(tile + ((8 * octet + k) * element_bytes + plane), held.words[k]);
    }
}

KERNEL(unshuffle_bits, UnshuffleArgs, UNSHUFFLE_THREADS) {
    uint element_bytes = args.element_bytes;
    uint per_tile = elements_per_tile(element_bytes);
    uint shares = read_count(args.count) * args.shares_per_item;
    for (uint next = group_index(); next < shares; next += group_count()) {
        Shuffled item = load_shuffled(args.items, next / args.shares_per_item);
        uint share = next % args.shares_per_item;
        u64 elements = whole_elements(item.size, element_bytes);
        elements -= uint(elements) % 8;
        u64 stride = elements / 8;
        bool regular = is_regular(item, element_bytes, elements, stride);
        for (u64 first = u64(share) * per_tile; first < elements;
             first += u64(args.shares_per_item) * per_tile) {
            Address tile = item.target + first * element_bytes;
            uint count = uint(min(elements - first, u64(per_tile)));
            if (regular) {
                weave_words(tile, item.source + first / 8, stride, count, element_bytes);
            } else {
                weave_bytes(tile, item.source + first / 8, stride, count, element_bytes);
            }
        }
        if (share == 0) copy_rest(item, elements * element_bytes);
    }
}
