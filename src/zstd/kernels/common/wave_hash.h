// XXH64 by one wave.
//
// It is four serial chains of multiplications, so only four lanes do the work that sets the time. The rest
// keep them fed: every lane loads and scales one input of a row, some rows ahead, and shuffles it across.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_WAVE_HASH_H
#define ZLANE_ZSTD_KERNELS_COMMON_WAVE_HASH_H

#include "dialect/wave.h"
#include "zstd/format/xxh64.h"

const uint ROWS_AHEAD = 4;

// Content has any alignment, so an input is loaded as the three aligned words around it. join_input() is a
// separate step, since a lane waits for a load only when it first uses the result.
struct AlignedWords {
    uint low;
    uint middle;
    uint high;
};

FN AlignedWords load_around(Address content, u64 size, u64 at) {
    AlignedWords words = {0, 0, 0};
    uint misalignment = uint(content) % 4;
    if (at != 0 && at + 12 <= size) {
        Address first = content + at - misalignment;
        words.low = load32(first);
        words.middle = load32(first + 4);
        words.high = load32(first + 8);
    } else if (at + 8 <= size) {  // The words might reach outside the frame, so they are made from bytes.
        u64 bytes = read_le64(content + at, 8);
        words.low = uint(bytes) << (8 * misalignment);
        words.middle = uint(bytes >> (32 - 8 * misalignment));
        words.high = funnel_left(0, uint(bytes >> 32), 8 * misalignment);
    }
    return words;
}

FN u64 join_input(AlignedWords words, Address content) {
    uint shift = 8 * uint(content);
    return u64(funnel_right(words.high, words.middle, shift)) << 32 |
           funnel_right(words.middle, words.low, shift);
}

// Advances the four accumulators over the whole stripes in `size` bytes. Lane i holds accumulator i % 4.
FN u64 wave_add_stripes(u64 accumulator, Address content, u64 size) {
    uint row_stripes = WAVE_SIZE / 4;
    u64 at = u64(8 * lane_index());
    AlignedWords ahead[ROWS_AHEAD];
    UNROLL
    for (uint row = 0; row < ROWS_AHEAD; ++row)
        ahead[row] = load_around(content, size, at + u64(8 * WAVE_SIZE * row));

    for (u64 left = size / STRIPE_BYTES; left != 0;) {
        uint stripes = uint(min(left, u64(ROWS_AHEAD * row_stripes)));
        left -= stripes;
        at += u64(8 * WAVE_SIZE * ROWS_AHEAD);
        u64 scaled[ROWS_AHEAD];
        UNROLL
        for (uint row = 0; row < ROWS_AHEAD; ++row)
            scaled[row] = scale_input(join_input(ahead[row], content));
        UNROLL
        for (uint row = 0; row < ROWS_AHEAD; ++row)
            ahead[row] = load_around(content, size, at + u64(8 * WAVE_SIZE * row));
        UNROLL
        for (uint row = 0; row < ROWS_AHEAD; ++row) {
            UNROLL
            for (uint stripe = 0; stripe < row_stripes; ++stripe) {
                u64 next = accumulate(accumulator, wave_read(scaled[row], 4 * stripe + lane_index() % 4));
                if (row * row_stripes + stripe < stripes) accumulator = next;
            }
        }
    }
    return accumulator;
}

// The checksum of `size` bytes that stop at `end`, once all their whole stripes have been added.
FN uint wave_finish_checksum(u64 accumulator, Address end, u64 size) {
    u64 a = wave_read(accumulator, 0u);
    u64 b = wave_read(accumulator, 1u);
    u64 c = wave_read(accumulator, 2u);
    u64 d = wave_read(accumulator, 3u);
    return finish_checksum(a, b, c, d, end, size);
}

#endif
