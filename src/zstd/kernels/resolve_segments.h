// The second half of a chase (see common/chase.h): follows every cell of a stretch to a value. A group takes
// a strip of cells, and a thread eight of those.
//
// In: the stretch's cells. Out: its bytes.
//
// A thread writes what it finds back to its own cell, which shortens every chain that passes through that
// cell. Others may read the cell just before or just after, and either will do: old or new, it leads to a
// byte with the same value. So nothing has to wait. The speed is limited by requests to the cache, which are
// fewest if a pointer is written back only after every second hop.
//
// Pointers lead backwards, and chains are short where the cells behind are resolved already. That is why
// strips are small, and are handed out in order. Each part has a ticket of its own, and the groups spread
// over the parts: the fewer that work on one, the more of what lies behind them is resolved.
#include "dialect/group.h"
#include "dialect/guarded.h"
#include "zstd/kernels/common/chase.h"

const uint CELLS_IN_FLIGHT = STRIP_CELLS / DECODE_THREADS;  // For each thread.
const uint SEGMENT_STRIPS = SEGMENT_BYTES / STRIP_CELLS;
const uint MOST_PREFETCHING_GROUPS = 128;  // Of one part.

// The strip starts at cell `start` of a part. Its bytes go to `content`. `size` cells of the part are left
// from there, which may be more than a strip.
FN void resolve_strip(Address part_cells, uint start, Address content, uint size) {
    Address cells = part_cells + u64(4 * (start + thread_index()));
    Address target = content + thread_index();
    uint left = size - min(thread_index(), size);
    // Stale cells past a frame's end are loaded too, and dropped, since loads in branches wait for each
    // other.
    int values[CELLS_IN_FLIGHT];
    UNROLL
    for (uint i = 0; i < CELLS_IN_FLIGHT; ++i)
        values[i] = int(load32_relaxed(cells + u64(4 * i * DECODE_THREADS)));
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
                next[i] = int(load32_relaxed(part_cells + u64(4 * uint(values[i] - FIRST_POINTER))));
        }
        highest = 0;
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) highest = max(highest, next[i]);
        // After every second hop all that changed is written back, and otherwise only values. As the bound
        // needs all the loads, a compiler cannot wait for the first of them before it has issued the last.
        int bound = hop % 2 == 1 ? highest : FIRST_POINTER - 1;
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            if (next[i] != values[i] && next[i] <= bound)
                store32_relaxed(cells + u64(4 * i * DECODE_THREADS), uint(next[i]));
            values[i] = next[i];
        }
    }
    UNROLL
    for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
        store8_in_row_if(target + u64(i * DECODE_THREADS), uint(values[i]), i * DECODE_THREADS < left);
    }
}

// Takes strips of the part that has the stretch's segment `index`, until none is left. Returns the segment
// after the part's last.
FN uint resolve_part(DecodeArgs args, uint index) {
    Part part = find_part(args, index);
    if (part.size == 0) return index + 1;
    Address cells = cells_of(args, part.first);
    Address content = args.frames.at[part.frame].target + part.position;
    // The cache is asked for the strip that this group is likely to get next: one for each of the part's
    // groups further on. With many groups that would only push out the cells that they point to.
    uint groups = group_count() * uint(segments_of(part.size)) / segments_in_stretch(args);
    uint ahead = groups <= MOST_PREFETCHING_GROUPS ? STRIP_CELLS * groups : part.size;
    for (;;) {
        uint strip = group_broadcast(
            thread_index() == 0 ? atomic_add(strip_tickets(args).at[part.ticket_index], 1u) : 0);
        uint start = STRIP_CELLS * strip;
        if (start + ahead < part.size)
            prefetch(cells + u64(4 * (start + ahead + CELLS_IN_FLIGHT * thread_index())));
        if (start < part.size) resolve_strip(cells, start, content + start, part.size - start);
        group_sync_shared();  // All must have read this broadcast before the next overwrites it.
        if (start >= part.size) break;
    }
    return part.first + uint(segments_of(part.size));
}

// The stretch is shared equally among the groups, and each works on the parts that its share touches.
KERNEL(resolve_segments, DecodeArgs, DECODE_THREADS) {
    uint segments = segments_in_stretch(args);
    uint groups = min(group_count(), SEGMENT_STRIPS * segments);
    if (group_index() >= groups) return;
    uint index = group_index() * segments / groups;
    uint end = (group_index() + 1) * segments / groups;
    do {
        index = resolve_part(args, index);
    } while (index < end);
}
