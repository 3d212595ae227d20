// Undoes a bit shuffle. In: a table of items, each made of *bit planes*, where plane 8j + b holds bit b of
// byte j of every element. Out: each item's elements.
//
// A group takes a share of an item (shares.hpp), a tile at a time. For a regular item (interleave.h):
//
//  1. A thread takes byte j of 32 elements. It loads one word from each of that byte's eight bit planes.
//  2. It transposes them into the 32 bytes, and stores those in shared memory, as a part of byte plane j.
//  3. The group weaves the byte planes into elements, as unshuffle_bytes does.
//
// For any other item a thread takes byte j of eight elements, and loads and stores single bytes. It uses
// no wave operations.
#include "primitives/unshuffle/interleave.h"

const uint TILE_WORDS = UNSHUFFLE_TILE_BYTES / 4;

// The tile's byte planes, end to end. Adjacent threads store words that are 8 apart, so 32 of them would meet
// in four of the 32 banks. A spare word after every 32 gives each a bank of its own.
SHARED(uint, byte_planes, TILE_WORDS + TILE_WORDS / 32);
FN uint padded(uint word) { return word + word / 32; }

// Transposes four squares of 8 bits by 8, one in each byte of the words. It exchanges single bits between
// words that are 1 apart, pairs of bits between words 2 apart, and fours between words 4 apart:
//
//               before                      after, byte by byte
//     word 0    bit 0 of elements 0 to 31   elements 0,  8, 16, 24
//     word 1    bit 1 of elements 0 to 31   elements 1,  9, 17, 25
//     ...
//     word 7    bit 7 of elements 0 to 31   elements 7, 15, 23, 31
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

// Stores the result of transpose_bits() in the order of its elements. Transposing the bytes of the first four
// words gives elements 0-3, 8-11, 16-19 and 24-27, and the last four give those in between.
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

// For the whole group: makes the `elements` of a regular item that go to `tile`. `planes` is where they start
// in the first bit plane, and `stride` is the distance from one bit plane to the next.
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

// The same for any item. A thread takes one byte of an *octet*, the eight elements that share a byte of each
// bit plane. It uses only the lowest of the four squares that transpose_bits() turns.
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
