// Finds the block in which each segment of a chased frame starts. A lane takes a block.
//
// In: placed blocks, and each frame's `first_segment` and `executed`. Out: `segment_blocks`, and zeroed
// tickets.
#include "zstd/kernels/common/chase.h"

// How many of a frame's segments start before `position`, if the first starts at `start`.
FN uint segments_before(u64 position, u64 start) { return uint(segments_of(max(position, start) - start)); }

KERNEL(list_segments, DecodeArgs, DECODE_THREADS) {
    for (uint block = grid_thread(); block < block_count(args); block += grid_threads()) {
        uint frame = args.blocks.at[block].frame;
        uint first_segment = args.frames.at[frame].first_segment;
        if (first_segment == NONE) continue;
        u64 start = args.frames.at[frame].executed;
        u64 position = args.blocks.at[block].position;
        uint end = segments_before(position + args.blocks.at[block].decoded_size, start);
        for (uint segment = segments_before(position, start); segment < end; ++segment) {
            args.segment_blocks.at[first_segment + segment] = block;
            strip_tickets(args).at[first_segment + segment] = 0;
        }
    }
}
