// The BitStream of format/huffman.h, for a lane that decodes a bitstream of its own.
//
// A wave stalls whenever any one lane waits for memory, so lanes cannot refill as they go. Instead all of
// them call stage_bits() together, which copies the next vectors of each bitstream to shared memory, and then
// they decode while can_peek() holds.
//
// The includer defines:
//   STAGING_LANES  how many of the group's first threads have a bitstream
#ifndef ZLANE_ZSTD_KERNELS_COMMON_STAGED_BITS_H
#define ZLANE_ZSTD_KERNELS_COMMON_STAGED_BITS_H

#include "zstd/kernels/common/stream_vectors.h"

const uint STAGED_VECTORS = 8;  // For each lane.

// Words in reading order, so from high addresses to low. Lanes are interleaved: each keeps to its own bank.
SHARED(uint, staged_words, 4 * STAGED_VECTORS * STAGING_LANES);

// Each staging asks the cache for the line this far beyond it, which the next one is likely to need.
const uint STAGING_AHEAD = 128;

struct BitStream {
    Address address;
    uint size;
    int top;      // Where the staged bits begin, in bits from `address`. Reading goes down from there.
    uint cursor;  // How many of them have been read.
    uint lane;
};

FN BitStream open_bits(Address address, uint size, uint lane) {
    BitStream bits = {address, size, backward_stream_bits(address, size), 0, lane};
    return bits;
}

FN int bits_left(BitStream bits) { return bits.top - int(bits.cursor); }
FN void skip_bits(INOUT(BitStream) bits, uint count) { bits.cursor += count; }

// Whether the next `count` bits are staged, along with the extra word that a peek touches.
FN bool can_peek(BitStream bits, uint count) { return bits.cursor < 128 * STAGED_VECTORS - count; }

FN uint peek32(BitStream bits, uint word) {
    uint at = bits.cursor / 32 * STAGING_LANES + bits.lane + word * STAGING_LANES;
    return funnel_left(staged_words[at], staged_words[at + STAGING_LANES], bits.cursor);
}

// Stages a vector by single bytes, if it is only partly inside the stream. Vectors count down from `end`.
FN void stage_edge(BitStream bits, int end, uint vector) {
    int start = end - int(16 * (vector + 1));
    if (!is_edge_vector(bits.size, start)) return;
    for (uint word = 0; word < 4; ++word) {
        staged_words[(4 * vector + 3 - word) * STAGING_LANES + bits.lane] =
            load_edge_word(bits.address, bits.size, start, word);
    }
}

// Stages vectors from the one that has the next bit, which leaves the cursor below 128. bits_left() must not
// be negative.
FN void stage_bits(INOUT(BitStream) bits) {
    int left = bits_left(bits);
    int end = aligned_end(bits.address, (left + 7) / 8);
    bits.top = 8 * end;
    bits.cursor = uint(bits.top - left);

    // All loads are issued before the first is used.
    uvec4 vectors[STAGED_VECTORS];
    UNROLL
    for (uint i = 0; i < STAGED_VECTORS; ++i)
        vectors[i] = load_inner_vector(bits.address, bits.size, end - int(16 * (i + 1)));
    if (end > int(16 * STAGED_VECTORS + STAGING_AHEAD))
        prefetch(bits.address + uint(end - int(16 * STAGED_VECTORS + STAGING_AHEAD)));
    UNROLL
    for (uint i = 0; i < STAGED_VECTORS; ++i) {
        uint at = 4 * i * STAGING_LANES + bits.lane;
        staged_words[at] = vectors[i].w;
        staged_words[at + STAGING_LANES] = vectors[i].z;
        staged_words[at + 2 * STAGING_LANES] = vectors[i].y;
        staged_words[at + 3 * STAGING_LANES] = vectors[i].x;
    }

    // Only the stream's two ends can be edges.
    stage_edge(bits, end, 0);
    if (end < int(16 * STAGED_VECTORS)) stage_edge(bits, end, uint(end) / 16);
}

#endif
