// Sorts blocks into the queues of the entropy stages, by length class. A lane takes a block.
//
// In: the size of each class, and each block's class and rank. Out: `queues` and their lengths, and
// how many blocks decode_long_sequences takes.
#include "zstd/kernels/common/queues.h"

SHARED(uint, class_starts, SORTED_QUEUES* LENGTH_CLASSES);

// Scans the sizes of one queue's classes, with one wave. Every group does so, which saves a dispatch.
FN void find_class_starts(QueueArgs args, uint queue) {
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

// The class of the block at a place in the sequence queue; past its end, the last class.
FN uint class_at(uint place) {
    uint index = SEQUENCE_QUEUE * LENGTH_CLASSES;
    for (uint step = LENGTH_CLASSES / 2; step != 0; step /= 2) {
        if (class_starts[index + step] <= place) index += step;
    }
    return index;
}

// Eight length classes make a factor of two. In decode_sequences, only the blocks of this many classes from
// the longest down would end later than the longest does in decode_long_sequences.
const uint LATE_CLASSES = 7;
// A block gains nothing by ending before those that stay, so it must be over this many classes longer than
// they.
const uint LEAD_CLASSES = 2;

// Sets the start of the sequence queue aside for decode_long_sequences. It gets all the blocks that are long
// enough, if it has room for them. Otherwise the device is crowded, and as that kernel takes several times
// the work and the shared memory for a block, it gets only those that would end last, and at most half of its
// groups are used.
FN void set_long_blocks_aside(QueueArgs args) {
    uint end = length_class(SEQUENCE_QUEUE, MIN_LONG_SEQUENCES - 1);  // The first class that it does not get.
    if (class_starts[end] > args.max_long_blocks) {
        uint longest = class_at(0);
        uint left_over = class_at(args.max_long_blocks / 2);  // The first class that does not wholly fit.
        end = min(longest + LATE_CLASSES, max(left_over, longest + LEAD_CLASSES) - LEAD_CLASSES);
    }
    args.counters.at[0].long_blocks = class_starts[end];
    args.counters.at[0].queue_ticket[SEQUENCE_QUEUE] = class_starts[end];
}

KERNEL(queue_blocks, QueueArgs, DECODE_THREADS) {
    for (uint queue = wave_index(); queue < SORTED_QUEUES; queue += DECODE_THREADS / WAVE_SIZE)
        find_class_starts(args, queue);
    group_sync_shared();

    if (grid_thread() == 0) set_long_blocks_aside(args);

    for (uint block = grid_thread(); block < args.counters.at[0].blocks; block += grid_threads()) {
        UNROLL
        for (uint stage = 0; stage < ENTROPY_STAGES; ++stage) {
            uint index = args.blocks.at[block].queue_class[stage];
            if (index == NONE) continue;
            uint place = class_starts[index] + args.blocks.at[block].queue_rank[stage];
            args.queues.at[index / LENGTH_CLASSES * args.max_blocks + place] = block;
        }
    }
}
