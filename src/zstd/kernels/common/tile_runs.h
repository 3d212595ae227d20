// How each byte of a tile finds where it comes from, with no search.
//
// A tile is TILE_ROWS rows of a byte a lane. A run is bytes of it whose sources are adjacent: a sequence's
// literals, or its match. Lanes list the runs in order, and set a bit at the position where each starts. The
// bits up to a byte's own position then count the runs that have started, and the last of those is its run.
// With waves of 4, the literals "abc", a match of 6 and the literal "X" are:
//
//                  row 0     row 1     row 2
//     position     0 1 2 3   4 5 6 7   8 9
//     run_starts   1 0 0 1   0 0 0 0   0 1
//     bits so far  1 1 1 2   2 2 2 2   2 3
//     run          0 0 0 1   1 1 1 1   1 2
//
// The includer defines:
//   TILE_THREADS  the size of its group
#ifndef ZLANE_ZSTD_KERNELS_COMMON_TILE_RUNS_H
#define ZLANE_ZSTD_KERNELS_COMMON_TILE_RUNS_H

#include "zstd/kernels/common/stage.h"

TUNED(TILE_ROWS, TUNING(execute_rows));

// Each wave has a share of `tiles`. It first lists its runs there, up to two a lane. Once every byte has
// found its run, tile_links.h uses the same words for the tile's cells and links.
const uint RUN_WORDS = 4;  // One is padding, with which a run can be loaded as one vector.
TUNED(LANE_WORDS, TILE_ROWS > 2 * RUN_WORDS ? TILE_ROWS : 2 * RUN_WORDS);
SHARED(uint, tiles, LANE_WORDS* TILE_THREADS);
// For each wave, a bit for each position of its tile, where a row takes whole words. Bits are set by adding,
// so they must be cleared before the first tile and after each.
SHARED(uint, run_starts, TILE_ROWS* TILE_THREADS / (WAVE_SIZE < 32 ? WAVE_SIZE : 32));

FN uint tile_bytes() { return TILE_ROWS * WAVE_SIZE; }
FN uint tile_index(uint position) { return wave_index() * (LANE_WORDS * WAVE_SIZE) + position; }

FN uint row_words() { return (WAVE_SIZE + 31) / 32; }
FN uint starts_index(uint word) { return wave_index() * TILE_ROWS * row_words() + word; }

FN void clear_starts() {
    UNROLL
    for (uint first = 0; first < TILE_ROWS * row_words(); first += WAVE_SIZE) {
        if (first + lane_index() < TILE_ROWS * row_words())
            run_starts[starts_index(first + lane_index())] = 0;
    }
}

struct Run {
    Address origin;  // A byte's source is at this address plus the byte's position in the tile.
    uint distance;   // How far back in the content that source is, or NOT_A_MATCH.
};
// Literals are given this distance. Their source then seems to lie before any content that is not final, so
// they are loaded from `origin` as a far match is, and need no case of their own.
//
// But 2^31 is also a valid offset, and such a match must not be taken for literals: they never come from the
// history, and it may. So it is listed as one byte nearer. Its `origin` stays true, and at that range all
// that the distance decides is that the byte is loaded.
const uint NOT_A_MATCH = MAX_WINDOW;

FN void list_run(uint index, uint position, Address origin, uint distance) {
    uint at = tile_index(RUN_WORDS * index);
    tiles[at] = uint(origin);
    tiles[at + 1] = uint(u64(origin) >> 32);
    tiles[at + 2] = distance;
    tiles[at + 3] = distance;  // The padding.
    uint word_bits = min(WAVE_SIZE, 32u);
    atomic_add(run_starts[starts_index(position / word_bits)], 1u << position % word_bits);
}

// The run of this lane's byte in `row`. Call it for each row in turn: `before` counts the runs that start in
// earlier rows, and this adds the row's own.
FN Run find_run(uint row, INOUT(uint) before) {
    uint started = before;
    UNROLL
    for (uint word = 0; word < row_words(); ++word) {
        uint starts = run_starts[starts_index(row * row_words() + word)];
        if (32 * word <= lane_index())  // The shift drops the bits above this lane's.
            started += count_ones(starts << (31 - min(lane_index() - 32 * word, 31u)));
        before += count_ones(starts);
    }
    uint at = tile_index(0) + RUN_WORDS * started - RUN_WORDS;
    Run run = {Address(u64(tiles[at + 1]) << 32 | tiles[at]), tiles[at + 2]};
    return run;
}

#endif
