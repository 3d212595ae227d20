// A tile of a scan, in registers. Each wave has TILE_ROWS consecutive rows, and each lane one vector in each
// of those. So adjacent lanes load and store adjacent vectors, and only the waves' sums pass through shared
// memory. With waves of four lanes, two rows each, and elements of 32 bits:
//
//                      lane 0   lane 1   lane 2   lane 3
//     wave 0, row 0     0-3      4-7      8-11    12-15
//             row 1    16-19    20-23    24-27    28-31
//     wave 1, row 0    32-35    36-39    ...
//
// The includer defines:
//   SUM_WORDS, SUM_KIND   what is summed: see sum.h
//   TILE_ROWS             the vectors that each thread holds
#ifndef ZLANE_PRIMITIVES_SCAN_TILE_H
#define ZLANE_PRIMITIVES_SCAN_TILE_H

#include "primitives/common/group_sums.h"
#include "primitives/scan/elements.h"

const uint TILE_BYTES = 16 * TILE_ROWS * PRIMITIVE_THREADS;
const uint VECTOR_SUMS = 4 / SUM_WORDS;         // The elements in a vector.
const uint TILE_SUMS = TILE_BYTES / SUM_BYTES;  // The elements in a tile.

// A thread's elements, row by row.
struct Tile {
    Sum at[TILE_ROWS * VECTOR_SUMS];
};

FN Address tile_address(Address array, uint tile) { return array + u64(TILE_BYTES) * tile; }

// The index in its tile of the thread's first element.
FN uint first_element() { return (wave_index() * TILE_ROWS * WAVE_SIZE + lane_index()) * VECTOR_SUMS; }

// The distance from there to element `i` of the thread.
FN uint element_distance(uint i) { return i / VECTOR_SUMS * VECTOR_SUMS * WAVE_SIZE + i % VECTOR_SUMS; }

// Loads tile `index` of the source, in vectors if it is full and aligned. Elements past `size` are zero.
FN void load_tile(ScanArgs args, uint index, uint size, INOUT(Tile) tile) {
    Address address = tile_address(args.source, index);
    Address first = address + u64(SUM_BYTES * first_element());
    if (size == TILE_SUMS && uint(address) % 16 == 0) {
        UNROLL
        for (uint row = 0; row < TILE_ROWS; ++row) {
            uvec4 vector = load128(first + u64(16 * WAVE_SIZE * row));
            uint words[4] = {vector.x, vector.y, vector.z, vector.w};
            UNROLL
            for (uint i = 0; i < VECTOR_SUMS; ++i) {
                u64 high = SUM_WORDS == 1 ? 0 : words[SUM_WORDS * i + SUM_WORDS - 1];
                tile.at[row * VECTOR_SUMS + i] = to_sum(Sum(high << 32 | words[SUM_WORDS * i]), args.order);
            }
        }
        return;
    }
    UNROLL
    for (uint i = 0; i < TILE_ROWS * VECTOR_SUMS; ++i) {
        bool present = first_element() + element_distance(i) < size;
        tile.at[i] = load_unconverted(present, first, element_distance(i), args.order);
    }
    UNROLL
    for (uint i = 0; i < TILE_ROWS * VECTOR_SUMS; ++i) tile.at[i] = to_sum(tile.at[i], args.order);
}

// Stores the tile with `before` added to each element.
FN void store_tile(ScanArgs args, uint index, uint size, INOUT(Tile) tile, Sum before) {
    Address address = tile_address(args.target, index);
    Address first = address + u64(SUM_BYTES * first_element());
    if (size == TILE_SUMS && uint(address) % 16 == 0) {
        UNROLL
        for (uint row = 0; row < TILE_ROWS; ++row) {
            uint words[4];
            UNROLL
            for (uint i = 0; i < 4; ++i) {
                Sum sum = add(before, tile.at[row * VECTOR_SUMS + i / SUM_WORDS]);
                words[i] = uint(from_sum(sum, args.order) >> (32 * (i % SUM_WORDS)));
            }
            uvec4 vector = {words[0], words[1], words[2], words[3]};
            store128(first + u64(16 * WAVE_SIZE * row), vector);
        }
        return;
    }
    UNROLL
    for (uint i = 0; i < TILE_ROWS * VECTOR_SUMS; ++i) {
        if (first_element() + element_distance(i) < size)
            store_sum(first, element_distance(i), add(before, tile.at[i]), args.order);
    }
}

FN Sum sum_of_held(INOUT(Tile) tile) {
    Sum sum = 0;
    UNROLL
    for (uint i = 0; i < TILE_ROWS * VECTOR_SUMS; ++i) sum = add(sum, tile.at[i]);
    return sum;
}

// One row of scan_wave(). Returns the sum of the wave's rows up to and including it.
FN Sum scan_row(INOUT(Tile) tile, uint row, bool exclusive, Sum earlier_rows) {
    Sum own = 0;
    UNROLL
    for (uint i = 0; i < VECTOR_SUMS; ++i) own = add(own, tile.at[row * VECTOR_SUMS + i]);
    Sum inclusive = wave_inclusive_sum(own);
    // Only a sum of integers can be undone by subtracting. The other kinds ask the lane below.
    Sum earlier_lanes = inclusive - own;
    if (SUM_KIND != OF_INTEGERS) earlier_lanes = wave_previous(inclusive, Sum(0));

    Sum sum = add(earlier_rows, earlier_lanes);
    UNROLL
    for (uint i = 0; i < VECTOR_SUMS; ++i) {
        Sum next = add(sum, tile.at[row * VECTOR_SUMS + i]);
        tile.at[row * VECTOR_SUMS + i] = exclusive ? sum : next;
        sum = next;
    }
    return add(earlier_rows, wave_read_last(inclusive));
}

// Replaces each element with the sum of those before it in its wave, and with itself unless `exclusive`.
// Returns the wave's sum.
FN Sum scan_wave(INOUT(Tile) tile, bool exclusive) {
    Sum earlier_rows = 0;
    REPEAT(row, TILE_ROWS, { earlier_rows = scan_row(tile, row, exclusive, earlier_rows); });
    return earlier_rows;
}

// The index is 0. As thread_index(), it does for the address what per_lane(0) does.
FN void store_total(ScanArgs args, Sum total) {
    if (args.total != NULL_ADDRESS && thread_index() == 0)
        store_sum(args.total, thread_index(), total, args.order);
}

#endif
