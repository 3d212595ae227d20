// The second half of a chase: follows every cell of a window to a value. A group takes a segment.
//
// Each hop is written back, which shortens the chains that pass through this cell. Threads race to read what
// others write, by design: old or new, a cell names a true ancestor of its byte, so nothing has to wait.
// Segments come from a ticket, since chains stay short only if earlier segments start first.
//
// In: the window's cells. Out: its bytes.
#include "dialect/group.h"
#include "zstd/kernels/common/chase.h"

const uint CELLS_IN_FLIGHT = 8;  // For each thread.

// `cells` and `target` are of the thread's first cell, and `left` counts from there to the segment's end.
FN void resolve_cells(u64 window, u64 cells, u64 target, uint left) {
    uint values[CELLS_IN_FLIGHT];
    uint highest = 0;
    UNROLL
    for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
        values[i] = i * DECODE_THREADS < left ? load32_relaxed(cells + u64(4 * i * DECODE_THREADS)) : 0;
        highest |= values[i];
    }
    // The wave leaves the loop together. Left to itself CUDA lets lanes drift apart, at half the speed.
    while (wave_any(highest >= FIRST_POINTER)) {
        uint next[CELLS_IN_FLIGHT];
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            next[i] = values[i];
            if (values[i] >= FIRST_POINTER)
                next[i] = load32_relaxed(window + u64(4 * (values[i] - FIRST_POINTER)));
        }
        highest = 0;
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            if (values[i] >= FIRST_POINTER) store32_relaxed(cells + u64(4 * i * DECODE_THREADS), next[i]);
            values[i] = next[i];
            highest |= next[i];
        }
    }
    UNROLL
    for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
        if (i * DECODE_THREADS < left) store8(target + u64(i * DECODE_THREADS), values[i]);
    }
}

KERNEL(resolve_segments, DecodeArgs, DECODE_THREADS) {
    uint segments = segments_in_window(args);
    if (group_index() >= segments) return;
    for (;;) {
        uint index =
            group_broadcast(thread_index() == 0 ? atomic_add(args.counters.at[0].resolve_ticket, 1u) : 0);
        if (index >= segments) break;

        Segment segment = find_segment(args, index);
        u64 cells = window_cells(args) + u64(4 * SEGMENT_BYTES) * index;
        for (uint first = 0; first < segment.size; first += CELLS_IN_FLIGHT * DECODE_THREADS) {
            uint at = min(first + thread_index(), segment.size);
            resolve_cells(window_cells(args), cells + u64(4 * at), segment.target + at, segment.size - at);
        }
        group_sync_shared();
    }
}
