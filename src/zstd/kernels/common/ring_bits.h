// The BitStream of format/sequences.h, read from a ring in shared memory. One lane or wave feeds the ring
// from device memory, and others read it a barrier later, so no reader ever waits for device memory.
//
// The includer defines:
//   RING_LANES    the most bitstreams in a group, each of which gets a ring
//   RING_VECTORS  the size of a ring, a power of two
#ifndef ZLANE_ZSTD_KERNELS_COMMON_RING_BITS_H
#define ZLANE_ZSTD_KERNELS_COMMON_RING_BITS_H

#include "zstd/kernels/common/stage.h"
#include "zstd/kernels/common/stream_vectors.h"

const uint RING_WORDS = 4 * RING_VECTORS;
const uint FEED_VECTORS = 6;  // The most that one feed adds.

// A ring has its words in reading order, so from high addresses to low. Its first vector is repeated after
// its last, so that no peek has to wrap. The rings are interleaved, which spreads lanes over the banks.
SHARED(uint, ring_words, (RING_WORDS + 4) * RING_LANES);

struct BitStream {
    Address address;
    uint size;
    int end;      // Where its first vector ends, in bytes from `address`. That may be past `size`.
    uint cursor;  // Bits from there down to the next unread one.
    uint lane;    // Which ring.
};

// The bitstream of a block's sequences, which runs to the block's end.
FN BitStream open_sequence_bits(DecodeArgs args, uint block, uint lane) {
    uint start = args.blocks.at[block].sections.bitstream_at;
    Address address = args.blocks.at[block].content + start;
    uint size = args.blocks.at[block].size - start;
    int end = aligned_end(address, int(size));
    BitStream bits = {address, size, end, uint(8 * end - backward_stream_bits(address, size)), lane};
    return bits;
}

FN int bits_left(BitStream bits) { return 8 * bits.end - int(bits.cursor); }
FN void skip_bits(INOUT(BitStream) bits, uint count) { bits.cursor += count; }

// `word` is below 3.
FN uint peek32(BitStream bits, uint word) {
    uint at = (bits.cursor / 32 % RING_WORDS + word) * RING_LANES + bits.lane;
    return funnel_left(ring_words[at], ring_words[at + RING_LANES], bits.cursor);
}

// Whether the next `count` bits are among the first `vectors`, along with the extra word that a peek touches.
FN bool can_peek(BitStream bits, uint vectors, uint count) {
    return bits.cursor + count + 32 <= 128 * vectors;
}

FN void put_word(BitStream bits, uint vector, uint word, uint value) {
    uint at = (4 * (vector % RING_VECTORS) + 3 - word) * RING_LANES + bits.lane;
    ring_words[at] = value;
    if (vector % RING_VECTORS == 0) ring_words[at + RING_WORDS * RING_LANES] = value;
}

FN void put_vector(BitStream bits, uint vector, uvec4 value) {
    put_word(bits, vector, 0, value.x);
    put_word(bits, vector, 1, value.y);
    put_word(bits, vector, 2, value.z);
    put_word(bits, vector, 3, value.w);
}

// A vector that sticks out of the bitstream is loaded as zeros. If the one at `start` does, this mends one of
// its words.
FN void mend_edge_word(BitStream bits, uint vector, int start, uint word) {
    if (is_edge_vector(bits.size, start))
        put_word(bits, vector, word, load_edge_word(bits.address, bits.size, start, word));
}

// The ring has had `fed` vectors so far. This adds as many as it can without overwriting any from the cursor
// on, with one lane, and returns the new number.
FN uint feed_ring(BitStream bits, uint fed) {
    uint count = min(bits.cursor / 128 + RING_VECTORS - fed, FEED_VECTORS);
    int first = bits.end - int(16 * (fed + 1));

    // All loads are issued before the first is used.
    uvec4 vectors[FEED_VECTORS];
    UNROLL
    for (uint i = 0; i < FEED_VECTORS; ++i)
        vectors[i] = load_inner_vector(bits.address, bits.size, first - int(16 * i));
    UNROLL
    for (uint i = 0; i < FEED_VECTORS; ++i) {
        if (i < count) put_vector(bits, fed + i, vectors[i]);
    }

    // Only the first feed and the last ones can have an edge.
    if (fed == 0 || first < int(16 * FEED_VECTORS)) {
        for (uint i = 0; i < 4 * count; ++i)
            mend_edge_word(bits, fed + i / 4, first - int(16 * (i / 4)), i % 4);
    }
    return fed + count;
}

#endif
