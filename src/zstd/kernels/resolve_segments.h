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
// strips are small, and are handed out in order. Each frame has a ticket of its own, and the groups spread
// over the frames: the fewer that work on one, the more of what lies behind them is resolved.
#include "dialect/group.h"
#include "dialect/guarded.h"
#include "zstd/kernels/common/chase.h"

const uint CELLS_IN_FLIGHT = STRIP_CELLS / DECODE_THREADS;  // For each thread.
const uint SEGMENT_STRIPS = SEGMENT_BYTES / STRIP_CELLS;

// `strip` counts from the stretch's start. Its first `size` cells are content, which goes to `content`.
FN void resolve_strip(DecodeArgs args, uint strip, Address content, uint size) {
    Address stretch = stretch_cells(args);
    Address cells = stretch + u64(4 * (STRIP_CELLS * strip + thread_index()));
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
        store8_in_row_if(target + u64(i * DECODE_THREADS), uint(values[i]), i * DECODE_THREADS < left);
    }
}

// Takes strips of the frame that has the stretch's segment `index`, until none is left. Returns the segment
// after the frame's last.
FN uint resolve_frame(DecodeArgs args, uint index) {
    Segment segment = find_segment(args, index);
    if (segment.size == 0) return index + 1;
    // The frame may have begun in an earlier stretch, and may go on in a later one.
    uint earlier = uint(min(segment.position / SEGMENT_BYTES, u64(index)));
    uint first = index - earlier;
    uint ticket = args.stretch * args.stretch_segments + first;
    Address content = segment.target - u64(SEGMENT_BYTES * earlier);
    u64 rest = args.frames.at[segment.frame].size - segment.position + u64(SEGMENT_BYTES * earlier);
    uint size = uint(min(rest, u64(SEGMENT_BYTES * (segments_in_stretch(args) - first))));
    for (;;) {
        uint strip =
            group_broadcast(thread_index() == 0 ? atomic_add(strip_tickets(args).at[ticket], 1u) : 0);
        uint start = STRIP_CELLS * strip;
        if (start < size) resolve_strip(args, SEGMENT_STRIPS * first + strip, content + start, size - start);
        group_sync_shared();  // All must have read this broadcast before the next overwrites it.
        if (start >= size) break;
    }
    return first + uint(segments_of(size));
}

// The stretch is shared equally among the groups, and each works on the frames that its share touches.
KERNEL(resolve_segments, DecodeArgs, DECODE_THREADS) {
    uint segments = segments_in_stretch(args);
    uint groups = min(group_count(), SEGMENT_STRIPS * segments);
    if (group_index() >= groups) return;
    uint index = group_index() * segments / groups;
    uint end = (group_index() + 1) * segments / groups;
    do {
        index = resolve_frame(args, index);
    } while (index < end);
}
