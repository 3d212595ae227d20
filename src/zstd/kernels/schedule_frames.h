// Chooses how each frame is executed. A wave takes an item, and a lane a block.
//
// In order, a frame costs time in step with its own size, however many others run beside it. Chased, all
// frames cost time in step with their total. So the frames from some size up are chased:
// the size that costs least.
//
// In: placed frames, and the segments in each size class. Out: each frame's `first_segment`, the segments
// of those that are chased, a queue of the others, and a queue of those that have a checksum.
#include "dialect/group.h"
#include "zstd/kernels/common/chase.h"

FN uint cheapest_first_class(DecodeArgs args) {
    uint best = SIZE_CLASSES;
    u64 best_cost = ~u64(0);
    u64 chased = 0;
    for (uint first = SIZE_CLASSES; first > 0; --first) {
        uint segments = args.counters.at[0].class_segments[first - 1];
        if (segments == 0) continue;
        u64 cost = chased + (u64(args.chase_weight) << (first - 1));
        if (cost < best_cost) {
            best = first;
            best_cost = cost;
        }
        chased += segments;
    }
    return chased < best_cost ? 0 : best;
}

// Returns the frame's first segment, or NONE.
// A frame that would pass the caller's limit on output is done in order.
FN uint schedule_frame(DecodeArgs args, uint first_chased_class, u64 size) {
    if (!is_chase_candidate(size) || size_class(size) < first_chased_class) return NONE;
    if (segments_of(size) > args.max_segments) return NONE;
    uint segments = uint(segments_of(size));
    uint first = atomic_add(args.counters.at[0].segments, segments);
    if (first <= args.max_segments - segments) return first;
    for (uint unused = first; unused < args.max_segments; ++unused) args.segment_blocks.at[unused] = NONE;
    return NONE;
}

FN void list_segments(DecodeArgs args, uint block, uint first_segment) {
    u64 position = args.blocks.at[block].position;
    uint end = uint(segments_of(position + args.blocks.at[block].decoded_size));
    for (uint segment = uint(segments_of(position)); segment < end; ++segment) {
        args.segment_blocks.at[first_segment + segment] = block;
    }
}

FN void schedule_item(DecodeArgs args, uint first_chased_class, uint first, uint end) {
    uint open_frame_segment = NONE;
    for (uint base = first; base < end; base += WAVE_SIZE) {
        uint block = base + lane_index();
        bool starts_frame = false;
        if (block < end) starts_frame = args.blocks.at[block].frame == block;
        uint first_segment = 0;
        if (starts_frame) {
            first_segment = schedule_frame(args, first_chased_class, args.frames.at[block].size);
            args.frames.at[block].first_segment = first_segment;
            if (first_segment == NONE) enqueue(args, EXECUTE_QUEUE, block);
            if (args.frames.at[block].has_checksum != 0) enqueue(args, VERIFY_QUEUE, block);
        }
        first_segment = wave_spread(first_segment, starts_frame, open_frame_segment);
        open_frame_segment = wave_read_last(first_segment);
        if (block < end && first_segment != NONE) list_segments(args, block, first_segment);
    }
}

KERNEL(schedule_frames, DecodeArgs, DECODE_THREADS) {
    uint first_chased_class = group_broadcast(thread_index() == 0 ? cheapest_first_class(args) : 0);
    for (uint item = grid_wave(); item < item_count(args); item += grid_waves()) {
        ItemState state = args.states.at[item];
        if (state.block_count == 0 || state.failure != NONE) continue;
        uint first = first_block(args, item);
        schedule_item(args, first_chased_class, first, first + state.block_count);
    }
}
