// The BitStream of format/huffman.h, for a stream that one lane copies to a ring in shared memory while
// others read it. The includer sets RING_LANES, the most streams in a group.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_RING_BITS_H
#define ZLANE_ZSTD_KERNELS_COMMON_RING_BITS_H

#include "zstd/kernels/common/stream_vectors.h"

const uint RING_VECTORS = 16;
const uint RING_WORDS = 4 * RING_VECTORS;
const uint FEED_VECTORS = 6;  // At a time.

// Words in reading order, so from high addresses to low; and the first vector again, so that no peek wraps.
// Lanes are interleaved: each keeps to its own banks.
SHARED(uint, ring_words, (RING_WORDS + 4) * RING_LANES);

struct BitStream {
    Address address;
    uint size;
    int end;      // Of its first vector, in bytes.
    uint cursor;  // Bits from there.
    uint lane;
};

FN BitStream open_bits(Address address, uint size, uint lane) {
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

// Whether `vectors` that have been fed allow peeks at the next `count` bits. A peek touches one word more.
FN bool can_peek(BitStream bits, uint vectors, uint count) {
    return bits.cursor + count + 32 <= 128 * vectors;
}

FN void put_word(BitStream bits, uint vector, uint word, uint value) {
    uint at = (4 * (vector % RING_VECTORS) + 3 - word) * RING_LANES + bits.lane;
    ring_words[at] = value;
    if (vector % RING_VECTORS == 0) ring_words[at + RING_WORDS * RING_LANES] = value;
}

// Adds vectors after the `fed` that have been, and keeps all from the cursor on. Returns the new number.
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
        if (i >= count) continue;
        put_word(bits, fed + i, 0, vectors[i].x);
        put_word(bits, fed + i, 1, vectors[i].y);
        put_word(bits, fed + i, 2, vectors[i].z);
        put_word(bits, fed + i, 3, vectors[i].w);
    }

    if (fed == 0 || first < int(16 * FEED_VECTORS)) {
        for (uint i = 0; i < 4 * count; ++i) {
            int start = first - int(16 * (i / 4));
            if (is_edge_vector(bits.size, start))
                put_word(bits, fed + i / 4, i % 4, load_edge_word(bits.address, bits.size, start, i % 4));
        }
    }
    return fed + count;
}

#endif
