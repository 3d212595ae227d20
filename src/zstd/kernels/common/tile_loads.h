// The first pass over a tile whose runs are listed: each lane finds the sources of its bytes, and loads those
// that are final. See tiles.h.
//
// The includer defines:
//   Sink, final_before()  see tiles.h
//   TILE_THREADS          see tile_runs.h
//   WITH_HISTORY          see tile_script.h
#ifndef ZLANE_ZSTD_KERNELS_COMMON_TILE_LOADS_H
#define ZLANE_ZSTD_KERNELS_COMMON_TILE_LOADS_H

#include "zstd/kernels/common/tile_runs.h"
#include "zstd/kernels/common/tile_script.h"

// A register for each row.
struct Rows {
    TUNED_ARRAY(int, at, TILE_ROWS);
};
struct RowLoads {
    TUNED_ARRAY(StartedLoad, at, TILE_ROWS);
};

// The tile starts at `sink`, which is `begin` bytes into its block. For each of this lane's bytes, `sources`
// gets the position of its source. `loads` gets a load of that if it is final. Otherwise it gets the position
// plus `bias`, with which the caller makes that a link or a pointer. All the loads are issued and none is
// used, so the wave waits for memory only once.
//
// `lane` is opaque(lane_index()), or CUDA would hold each row's position in a register of its own. `left` is
// the tile's size less `lane`, so the lane has a byte in each row that starts before it. In any other row it
// prolongs the tile's last run, and loads nothing.
FN void start_tile_loads(Sink sink, Script script, uint begin, uint lane, int left, int bias,
                         INOUT(Rows) sources, INOUT(RowLoads) loads) {
    // Positions here count from the tile's first byte. The batch has `script.position` bytes of the frame
    // before the block, and the block `begin` before the tile, so those start at minus their sum. A match
    // whose source is before that reads the history. With no history, or once those bytes outnumber the
    // window, there is no such match, so any bound that is far enough will do.
    int frame_start = int(0 - (WITH_HISTORY != 0 ? min(script.position + begin, MAX_WINDOW) : MAX_WINDOW));
    uint runs = 0;
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) {
        Run run = find_run(row, runs);
        Address address = run.origin + lane + u64(row * WAVE_SIZE);
        // For a match, the exact position of its source. `source` below is off by one at the largest offset.
        int from_tile = int(uint(address) - uint(sink.target));
        if (from_tile < frame_start && run.distance != NOT_A_MATCH && WITH_HISTORY != 0)
            address = history_address(script.history, uint(frame_start) - uint(from_tile));
        int source = int(lane - run.distance + row * WAVE_SIZE);
        bool is_final = source < final_before(sink) && int(row * WAVE_SIZE) < left;
        loads.at[row] = start_load8_in_group(address, is_final, bias + source);
        sources.at[row] = source;
    }
    wave_sync_shared();  // Every lane has read its runs, whose memory is now free.
    clear_starts();
}

#endif
