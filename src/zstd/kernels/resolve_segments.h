// The second half of a chase (see common/chase.h): follows every cell of a stretch to a value. A group takes
// a strip of cells, and a thread eight of those.
//
// In: the stretch's cells. Out: its bytes.
//
// A thread writes what it finds back to its own cell, which shortens every chain that passes through that
// cell. Others may read the cell just before or just after, and either will do: old or new, it leads to a
// byte with the same value. So nothing has to wait. Requests to the cache set the time, and they are fewest
// if a pointer is written back only after every second hop.
//
// Pointers lead backwards, and chains are short where the cells behind are resolved already. That is why
// strips are small, and are handed out in order from a ticket.
#include "dialect/group.h"
#include "zstd/kernels/common/chase.h"

const uint CELLS_IN_FLIGHT = STRIP_CELLS / DECODE_THREADS;  // For each thread.
const uint SEGMENT_STRIPS = SEGMENT_BYTES / STRIP_CELLS;

FN void resolve_strip(DecodeArgs args, uint strip) {
    Address stretch = stretch_cells(args);
    Address cells = stretch + u64(4 * (STRIP_CELLS * strip + thread_index()));
    // A frame's last segment may end inside the strip. Rather than wait to learn where, this loads all the
    // cells, and then drops the stale ones.
    int values[CELLS_IN_FLIGHT];
    UNROLL
    for (uint i = 0; i < CELLS_IN_FLIGHT; ++i)
        values[i] = int(load32_relaxed(cells + u64(4 * i * DECODE_THREADS)));
    Segment segment = find_segment(args, strip / SEGMENT_STRIPS);
    uint first = strip % SEGMENT_STRIPS * STRIP_CELLS + thread_index();
    Address target = segment.target + first;
    uint left = segment.size - min(first, segment.size);
    int highest = 0;  // Of this thread's cells: any pointer is higher than any value.
    UNROLL
    for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
        if (i * DECODE_THREADS >= left) values[i] = 0;
        highest = max(highest, values[i]);
    }
    // The wave leaves the loop together. Left to itself CUDA lets lanes drift apart, at half the speed.
    for (uint hop = 0; wave_any(highest >= FIRST_POINTER); ++hop) {
        int next[CELLS_IN_FLIGHT];
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            next[i] = values[i];
            if (values[i] >= FIRST_POINTER)
                next[i] = int(load32_relaxed(stretch + u64(4 * uint(values[i] - FIRST_POINTER))));
        }
        highest = 0;
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            if (values[i] >= FIRST_POINTER && (next[i] < FIRST_POINTER || hop % 2 == 1))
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
    uint strips = SEGMENT_STRIPS * segments_in_stretch(args);
    if (group_index() >= strips) return;
    for (;;) {
        uint strip =
            group_broadcast(thread_index() == 0 ? atomic_add(args.counters.at[0].resolve_ticket, 1u) : 0);
        if (strip >= strips) break;
        resolve_strip(args, strip);
        group_sync_shared();  // All must have read this broadcast before the next overwrites it.
    }
}
