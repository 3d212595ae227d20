// Chooses how each frame is executed. A lane takes a frame.
//
// In order, a frame costs time in step with its own size, however many others run beside it. Chased, all
// frames cost time in step with their total. So the frames from some size up are chased: the size that costs
// least. Of the rest, a frame that one wave would finish after all the others gets a group.
//
// In: placed frames, and the segments in each size class. Out: the `first_segment` of those that are
// chased, two queues of the others, and a queue of those that have a checksum.
#include "dialect/group.h"
#include "zstd/kernels/common/chase.h"

TUNED(GROUP_SPEEDUP, TUNING(group_speedup));
TUNED(IN_ORDER_SPEEDUP, TUNING(in_order_speedup));

// The first size class whose frames are chased, and the first whose frames get a group.
struct Thresholds {
    uint chased;
    uint grouped;
};

// Costs are in the time that the device takes to chase a segment.
FN u64 wave_latency(DecodeArgs args, uint index) { return u64(args.chase_weight) << index; }

FN Thresholds find_thresholds(DecodeArgs args) {
    u64 in_order = 0;
    for (uint index = 0; index < SIZE_CLASSES; ++index) in_order += args.counters.at[0].class_segments[index];
    Thresholds best = {0, 0};
    u64 best_cost = in_order;
    u64 chased = 0;
    for (uint first = SIZE_CLASSES; first > 0; --first) {
        uint segments = args.counters.at[0].class_segments[first - 1];
        if (segments == 0) continue;
        u64 busy = in_order / IN_ORDER_SPEEDUP;
        u64 cost = chased + max(wave_latency(args, first - 1) / GROUP_SPEEDUP, busy);
        if (cost < best_cost) {
            best.chased = best.grouped = first;
            while (best.grouped > 0 && wave_latency(args, best.grouped - 1) > busy) --best.grouped;
            best_cost = cost;
        }
        chased += segments;
        in_order -= segments;
    }
    return best;
}

// Thread 0 works them out for the group.
FN Thresholds choose_thresholds(DecodeArgs args) {
    Thresholds found = {args.executor == BY_CHASE ? 0 : SIZE_CLASSES,
                        args.executor == BY_GROUPS ? 0 : SIZE_CLASSES};
    if (thread_index() == 0 && args.executor == BY_CHOICE) found = find_thresholds(args);
    uint both = group_broadcast(found.chased << 8 | found.grouped);
    Thresholds chosen = {both >> 8, both & 255};
    return chosen;
}

// Returns the frame's first segment, or NONE.
// A frame that would pass the caller's limit on output is done in order.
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
        if (args.blocks.at[frame].frame != frame) continue;
        if (args.states.at[args.blocks.at[frame].item].failure != NONE) continue;
        u64 size = args.frames.at[frame].size;
        uint first_segment = take_segments(args, thresholds.chased, size);
        args.frames.at[frame].first_segment = first_segment;
        bool grouped =
            args.max_segments != 0 && is_chase_candidate(size) && size_class(size) >= thresholds.grouped;
        // With a constant queue, a wave's atomics become one.
        if (first_segment == NONE && grouped) enqueue(args, GROUP_QUEUE, frame);
        if (first_segment == NONE && !grouped) enqueue(args, WAVE_QUEUE, frame);
        if (args.frames.at[frame].has_checksum != 0) enqueue(args, VERIFY_QUEUE, frame);
    }
}
