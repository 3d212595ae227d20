// Decides whether each frame is executed by a wave, by a group or by a chase. A lane takes a frame.
//
// In: placed frames, and the segments in each size class. Out: the `first_segment` of those that are
// chased, two queues of the others, and for each checksum a running hash or a place in a queue.
#include "dialect/group.h"
#include "zstd/format/xxh64.h"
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

// For a chased frame with a checksum. False if there is no room.
FN bool start_running_hash(DecodeArgs args, uint frame) {
    uint index = atomic_add(args.counters.at[0].hashes, 1u);
    if (index >= max_running_hashes(args.max_segments)) return false;
    for (uint i = 0; i < 4; ++i) running_hashes(args).at[index].accumulators[i] = first_accumulator(i);
    running_hashes(args).at[index].frame = frame;
    running_hashes(args).at[index].segments = 0;
    return true;
}

KERNEL(schedule_frames, DecodeArgs, DECODE_THREADS) {
    Thresholds thresholds = choose_thresholds(args);
    for (uint frame = grid_thread(); frame < block_count(args); frame += grid_threads()) {
        if (args.blocks.at[frame].frame != frame) continue;  // No frame starts with this block.
        if (args.states.at[args.blocks.at[frame].item].failure != NONE) continue;
        u64 size = args.frames.at[frame].size;
        bool chased = is_chase_candidate(size) && size_class(size) >= thresholds.chased;
        uint first_segment = chased ? take_segments(args, size) : NONE;
        args.frames.at[frame].first_segment = first_segment;
        bool grouped =
            args.max_segments != 0 && is_chase_candidate(size) && size_class(size) >= thresholds.grouped;
        // Two calls, since where the queue is a constant, compilers merge a wave's atomics into one.
        if (first_segment == NONE && grouped) enqueue(args, GROUP_QUEUE, frame);
        if (first_segment == NONE && !grouped) enqueue(args, WAVE_QUEUE, frame);
        bool needs_hash = args.frames.at[frame].has_checksum != 0;
        if (needs_hash && first_segment != NONE) needs_hash = !start_running_hash(args, frame);
        if (needs_hash) enqueue(args, VERIFY_QUEUE, frame);
    }
}
