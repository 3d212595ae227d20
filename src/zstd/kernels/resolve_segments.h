// The second half of a chase: follows every cell of a window to a value. A group takes a strip of them.
//
// Each hop is written back, which shortens the chains that pass through this cell. Threads race to read what
// others write, by design: old or new, a cell names a true ancestor of its byte, so nothing has to wait.
// Strips are short and come from a ticket, since chains stay short only if earlier cells start first.
//
// In: the window's cells. Out: its bytes.
#include "dialect/group.h"
#include "zstd/kernels/common/chase.h"

const uint CELLS_IN_FLIGHT = STRIP_CELLS / DECODE_THREADS;  // For each thread.
const uint SEGMENT_STRIPS = SEGMENT_BYTES / STRIP_CELLS;

FN void resolve_strip(DecodeArgs args, uint strip) {
    Address window = window_cells(args);
    Address cells = window + u64(4 * (STRIP_CELLS * strip + thread_index()));
    // Those past the segment's end are loaded too, rather than wait to learn where that is.
    int values[CELLS_IN_FLIGHT];
    UNROLL
    for (uint i = 0; i < CELLS_IN_FLIGHT; ++i)
        values[i] = int(load32_relaxed(cells + u64(4 * i * DECODE_THREADS)));
    Segment segment = find_segment(args, strip / SEGMENT_STRIPS);
    uint first = strip % SEGMENT_STRIPS * STRIP_CELLS + thread_index();
    Address target = segment.target + first;
    uint left = segment.size - min(first, segment.size);
    int highest = 0;
    UNROLL
    for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
        if (i * DECODE_THREADS >= left) values[i] = 0;
        highest = max(highest, values[i]);
    }
    // The wave leaves the loop together. Left to itself CUDA lets lanes drift apart, at half the speed.
    while (wave_any(highest >= FIRST_POINTER)) {
        int next[CELLS_IN_FLIGHT];
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            next[i] = values[i];
            if (values[i] >= FIRST_POINTER)
                next[i] = int(load32_relaxed(window + u64(4 * uint(values[i] - FIRST_POINTER))));
        }
        highest = 0;
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            if (values[i] >= FIRST_POINTER)
                store32_relaxed(cells + u64(4 * i * DECODE_THREADS), uint(next[i]));
            values[i] = next[i];
            highest = max(highest, next[i]);
        }
    }
    UNROLL
    for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
        if (i * DECODE_THREADS < left) store8_in_row(target + u64(i * DECODE_THREADS), uint(values[i]));
    }
}

KERNEL(resolve_segments, DecodeArgs, DECODE_THREADS) {
    uint strips = SEGMENT_STRIPS * segments_in_window(args);
    if (group_index() >= strips) return;
    for (;;) {
        uint strip =
            group_broadcast(thread_index() == 0 ? atomic_add(args.counters.at[0].resolve_ticket, 1u) : 0);
        if (strip >= strips) break;
        resolve_strip(args, strip);
        group_sync_shared();
    }
}
