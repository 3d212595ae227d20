// Sorts blocks into the queues of the entropy stages, by length class. A lane takes a block.
//
// In: the size of each class, and each block's class and rank. Out: `queues` and their lengths.
#include "zstd/kernels/common/queues.h"

SHARED(uint, class_starts, SORTED_QUEUES* LENGTH_CLASSES);

// Scans the sizes of one queue's classes, with one wave. Every group does so, which saves a dispatch.
FN void find_class_starts(DecodeArgs args, uint queue) {
    uint total = 0;
    for (uint base = 0; base < LENGTH_CLASSES; base += WAVE_SIZE) {
        uint index = queue * LENGTH_CLASSES + base + lane_index();
        uint count = args.counters.at[0].class_blocks[index];
        uint end = total + wave_inclusive_add(count);
        class_starts[index] = end - count;
        total = wave_read_last(end);
    }
    if (group_index() == 0 && lane_index() == 0) args.counters.at[0].queue_length[queue] = total;
}

KERNEL(queue_blocks, DecodeArgs, DECODE_THREADS) {
    for (uint queue = wave_index(); queue < SORTED_QUEUES; queue += DECODE_THREADS / WAVE_SIZE)
        find_class_starts(args, queue);
    group_sync_shared();

    for (uint block = grid_thread(); block < block_count(args); block += grid_threads()) {
        UNROLL
        for (uint stage = 0; stage < ENTROPY_STAGES; ++stage) {
            uint index = args.blocks.at[block].queue_class[stage];
            if (index == NONE) continue;
            uint place = class_starts[index] + args.blocks.at[block].queue_rank[stage];
            args.queues.at[index / LENGTH_CLASSES * args.max_blocks + place] = block;
        }
    }
}
