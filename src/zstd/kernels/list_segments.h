// Finds the block in which each segment of a chased frame starts. A lane takes a block.
//
// In: placed blocks, and each frame's `first_segment`. Out: `segment_blocks`, and zeroed tickets.
#include "zstd/kernels/common/chase.h"

KERNEL(list_segments, DecodeArgs, DECODE_THREADS) {
    for (uint block = grid_thread(); block < block_count(args); block += grid_threads()) {
        uint first_segment = args.frames.at[args.blocks.at[block].frame].first_segment;
        if (first_segment == NONE) continue;
        u64 position = args.blocks.at[block].position;
        uint end = uint(segments_of(position + args.blocks.at[block].decoded_size));
        for (uint segment = uint(segments_of(position)); segment < end; ++segment) {
            args.segment_blocks.at[first_segment + segment] = block;
            strip_tickets(args).at[first_segment + segment] = 0;
        }
    }
}
