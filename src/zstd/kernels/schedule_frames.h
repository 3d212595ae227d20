// Decides whether each frame is executed by a wave, by a group or by a chase. A lane takes a frame.
//
// In: placed frames, and the segments in each size class. Out: the `first_segment` of those that are
// chased, two queues of the others, and a queue of those that have a checksum.
#include "dialect/group.h"
#include "zstd/kernels/common/chase.h"
#include "zstd/kernels/common/thresholds.h"

TUNED(IN_ORDER_SPEEDUP, TUNING(in_order_speedup));

// Thread 0 works them out for the group.
FN Thresholds choose_thresholds(DecodeArgs args) {
    Thresholds found = {0, 0};
    if (thread_index() == 0) found = find_thresholds(args, IN_ORDER_SPEEDUP);
    uint both = group_broadcast(found.chased << 8 | found.grouped);
    Thresholds chosen = {both >> 8, both & 255};
    return chosen;
}

// Numbers the segments of a frame that is to be chased, and returns the first; else NONE. The host has
// recorded dispatches for only `max_segments`. A frame that would pass those is executed in order after all,
// and the numbers that it drew are marked as unused.
FN uint take_segments(DecodeArgs args, uint first_chased_class, u64 size) {
    if (!is_chase_candidate(size) || size_class(size) < first_chased_class) return NONE;
    if (segments_of(size) > args.max_segments) return NONE;
    uint segments = uint(segments_of(size));
    uint first = atomic_add(args.counters.at[0].segments, segments);
    if (first <= args.max_segments - segments) return first;
    for (uint unused = first; unused < args.max_segments; ++unused) args.segment_blocks.at[unused] = NONE;
    return NONE;
}

KERNEL(schedule_frames, DecodeArgs, DECODE_THREADS) {
    Thresholds thresholds = choose_thresholds(args);
    for (uint frame = grid_thread(); frame < block_count(args); frame += grid_threads()) {
        if (args.blocks.at[frame].frame != frame) continue;  // No frame starts with this block.
        if (args.states.at[args.blocks.at[frame].item].failure != NONE) continue;
        u64 size = args.frames.at[frame].size;
        uint first_segment = take_segments(args, thresholds.chased, size);
        args.frames.at[frame].first_segment = first_segment;
        bool grouped =
            args.max_segments != 0 && is_chase_candidate(size) && size_class(size) >= thresholds.grouped;
        // Two calls, since where the queue is a constant, compilers merge a wave's atomics into one.
        if (first_segment == NONE && grouped) enqueue(args, GROUP_QUEUE, frame);
        if (first_segment == NONE && !grouped) enqueue(args, WAVE_QUEUE, frame);
        if (args.frames.at[frame].has_checksum != 0) enqueue(args, VERIFY_QUEUE, frame);
    }
}
