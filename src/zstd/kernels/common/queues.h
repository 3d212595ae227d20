// The queues of the entropy stages. Lanes of a wave decode different blocks in step, so blocks of like length
// belong together; and the longest go first, so that short ones fill the end of the dispatch.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_QUEUES_H
#define ZLANE_ZSTD_KERNELS_COMMON_QUEUES_H

#include "zstd/kernels/common/stage.h"

// The steps that the block's longest lane takes; 0 if the queue's stage has nothing to do for it.
FN uint queue_steps(uint block_type, Sections sections, uint queue) {
    if (queue == SEQUENCE_QUEUE) return sections.sequence_count;
    if (block_type != BLOCK_COMPRESSED || sections.literals_type == LITERALS_RAW) return 0;
    return 1 + (sections.streams == 1 ? sections.literal_count : sections.literal_count / 4);
}

// An index into Counters::class_blocks. Each doubling is eight classes, and class 0 is the longest.
FN uint length_class(uint steps, uint queue) {
    uint padded = min(steps + 8, 0xFFFFu);
    uint log = floor_log2(padded);
    return queue * LENGTH_CLASSES + LENGTH_CLASSES - 1 - (8 * log + (padded >> (log - 3) & 7));
}

// The block at a place in a queue; NONE past its end, or if the block's item has failed.
FN uint queued_block(DecodeArgs args, uint queue, uint place) {
    if (place >= queue_length(args, queue)) return NONE;
    uint block = queue_entry(args, queue, place);
    return reaches(args, args.blocks.at[block].item, FAILED_ENTROPY) ? block : NONE;
}

#endif
