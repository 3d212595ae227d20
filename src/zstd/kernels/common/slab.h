// A slab: the sink of tiles.h in shared memory, for a small chase (see chase.h) by one group.
//
// Each wave expands an equal share of the slab into cells. It follows pointers within its own share at once,
// so what it leaves are values, and pointers into earlier shares. After a barrier all threads follow those.
//
// So for a byte that wave 1 is writing:
//
//     its source is in    final content | share 0             | share 1
//     the byte is         loaded        | left as a pointer   | followed to one of the other two
//
// The includer defines:
//   WITH_HISTORY  see tile_script.h
#ifndef ZLANE_ZSTD_KERNELS_COMMON_SLAB_H
#define ZLANE_ZSTD_KERNELS_COMMON_SLAB_H

#include "zstd/kernels/common/chase.h"

const uint TILE_THREADS = FRAME_THREADS;
// A longer slab has fewer barriers and seeks, but pays only where shared memory still holds several groups.
TUNED(SLAB_BYTES, LESSER(TUNING(slab_bytes), SHARED_BYTES > 64 * 1024 ? 16384u : 8192u));
const uint CELLS_IN_FLIGHT = 8;  // For each thread.

TUNED_ASSERT((SLAB_BYTES & (SLAB_BYTES - 1)) == 0);

SHARED(i16, slab_cells, SLAB_BYTES);

FN uint share_bytes() { return SLAB_BYTES / TILE_THREADS * WAVE_SIZE; }

struct Sink {
    Address target;
    uint index;  // Of its cell, in the slab.
};
const bool SINK_IS_CONTENT = false;

FN Sink sink_at(Sink sink, uint bytes) {
    Sink later = {sink.target + bytes, sink.index + bytes};
    return later;
}
FN uint sink_misalignment(Sink sink) { return sink.index; }
FN int final_before(Sink sink) { return -int(sink.index); }
FN void put_cell(Sink sink, uint position, int value) { slab_cells[sink.index + position] = i16(value); }

#include "zstd/kernels/common/tile_loads.h"

FN int pointed_cell(int pointer) { return int(slab_cells[uint(pointer - FIRST_POINTER)]); }

// One hop for each of this lane's cells that points into the wave's own share, which starts at `first_own`.
// `lane_sink` is the lane's place in the first row. Returns the highest cell.
FN int hop_in_share(Sink lane_sink, int first_own, INOUT(Rows) cells) {
    Rows next;
    wave_sync_shared();
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) {
        next.at[row] = cells.at[row];
        if (cells.at[row] >= first_own) next.at[row] = pointed_cell(cells.at[row]);
    }
    wave_sync_shared();
    int highest = 0;
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) {
        if (cells.at[row] >= first_own) put_cell(lane_sink, row * WAVE_SIZE, next.at[row]);
        cells.at[row] = next.at[row];
        highest = max(highest, next.at[row]);
    }
    return highest;
}

// A byte that is not loaded starts as a pointer to its source, even if that is in the same tile. Offsets are
// at least 1, so every hop leads backwards. Each is stored, so cells jump over each other's hops: a chain of
// n pointers takes about log2(n).
FN void write_tile(Sink sink, Script script, uint begin, uint size) {
    uint lane = opaque(lane_index());
    int left = int(size - lane);
    Rows sources;
    RowLoads loads;
    start_tile_loads(sink, script, begin, lane, left, FIRST_POINTER + int(sink.index), sources, loads);

    Sink lane_sink = sink_at(sink, lane);
    Rows cells;
    int highest = 0;
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) {
        bool is_loaded = sources.at[row] < final_before(sink);
        int cell = is_loaded ? finish_load8(loads.at[row]) : value_instead(loads.at[row]);
        // Past the tile's end a lane takes a value, so that it never hops or stores.
        cells.at[row] = int(row * WAVE_SIZE) < left ? cell : 0;
        if (int(row * WAVE_SIZE) < left) put_cell(lane_sink, row * WAVE_SIZE, cells.at[row]);
        highest = max(highest, cells.at[row]);
    }
    int first_own = FIRST_POINTER + int(sink.index - sink.index % share_bytes());
    while (wave_any(highest >= first_own)) highest = hop_in_share(lane_sink, first_own, cells);
    wave_sync_shared();  // The next tile sets bits in the starts that other lanes have cleared.
}

// Follows the slab's pointers, and stores its bytes. Each hop leads to an earlier share, so there are fewer
// hops than waves, and none needs writing back.
FN void store_slab(Address target, uint size) {
    for (uint done = 0; done < size; done += CELLS_IN_FLIGHT * TILE_THREADS) {
        uint first = done + thread_index();
        int values[CELLS_IN_FLIGHT];
        int highest = 0;
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            values[i] = first + i * TILE_THREADS < size ? int(slab_cells[first + i * TILE_THREADS]) : 0;
            highest = max(highest, values[i]);
        }
        while (wave_any(highest >= FIRST_POINTER)) {
            highest = 0;
            UNROLL
            for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
                if (values[i] >= FIRST_POINTER) values[i] = pointed_cell(values[i]);
                highest = max(highest, values[i]);
            }
        }
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            store8_in_group_if(target + first + u64(i * TILE_THREADS), values[i],
                               first + i * TILE_THREADS < size);
        }
    }
}

#endif
