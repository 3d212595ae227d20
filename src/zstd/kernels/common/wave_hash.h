// XXH64 by one wave.
//
// It is four serial chains, so four lanes do the work that counts. The rest keep them fed: every lane loads
// and scales 8 bytes of a row, some rows ahead, and passes them on by shuffle.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_WAVE_HASH_H
#define ZLANE_ZSTD_KERNELS_COMMON_WAVE_HASH_H

#include "dialect/wave.h"
#include "zstd/format/xxh64.h"

const uint ROWS_AHEAD = 4;

// The 8 bytes at `at`, as the three aligned words around them, which finish_lane() joins.
struct Lane {
    uint low;
    uint middle;
    uint high;
};

FN Lane load_lane(Address content, u64 size, u64 at) {
    Lane lane = {0, 0, 0};
    uint misalignment = uint(content) % 4;
    if (at != 0 && at + 12 <= size) {
        Address words = content + at - misalignment;
        lane.low = load32(words);
        lane.middle = load32(words + 4);
        lane.high = load32(words + 8);
    } else if (at + 8 <= size) {  // The words would reach outside the frame.
        u64 bytes = read_le64(content + at, 8);
        lane.low = uint(bytes) << (8 * misalignment);
        lane.middle = uint(bytes >> (32 - 8 * misalignment));
        lane.high = funnel_left(0, uint(bytes >> 32), 8 * misalignment);
    }
    return lane;
}

FN u64 finish_lane(Lane lane, Address content) {
    uint shift = 8 * uint(content);
    return u64(funnel_right(lane.high, lane.middle, shift)) << 32 |
           funnel_right(lane.middle, lane.low, shift);
}

// Advances the four accumulators over the whole stripes in `size` bytes. Lane i holds accumulator i % 4.
FN u64 wave_add_stripes(u64 accumulator, Address content, u64 size) {
    uint row_stripes = WAVE_SIZE / 4;
    u64 at = u64(8 * lane_index());
    Lane ahead[ROWS_AHEAD];
    UNROLL
    for (uint row = 0; row < ROWS_AHEAD; ++row)
        ahead[row] = load_lane(content, size, at + u64(8 * WAVE_SIZE * row));

    for (u64 left = size / STRIPE_BYTES; left != 0;) {
        uint stripes = uint(min(left, u64(ROWS_AHEAD * row_stripes)));
        left -= stripes;
        at += u64(8 * WAVE_SIZE * ROWS_AHEAD);
        u64 scaled[ROWS_AHEAD];
        UNROLL
        for (uint row = 0; row < ROWS_AHEAD; ++row)
            scaled[row] = scale_lane(finish_lane(ahead[row], content));
        UNROLL
        for (uint row = 0; row < ROWS_AHEAD; ++row)
            ahead[row] = load_lane(content, size, at + u64(8 * WAVE_SIZE * row));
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
