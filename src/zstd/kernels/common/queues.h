// The queues of the entropy stages. Lanes of a wave decode different blocks in step, so blocks of like length
// belong together; and the longest go first, so that short ones fill the end of the dispatch.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_QUEUES_H
#define ZLANE_ZSTD_KERNELS_COMMON_QUEUES_H

#include "zstd/kernels/common/stage.h"

// Of a block with sequences. A repeated table is not known yet, and counts as large.
FN bool has_small_tables(Address content, Sections sections) {
    uint cells = 0;
    UNROLL
    for (uint table = 0; table < SEQUENCE_TABLES; ++table) {
        TableSource source = block_table(content, sections.bitstream_at, sections, table);
        cells += source.mode == MODE_REPEAT ? SMALL_TABLE_CELLS + 1 : 1u << table_log(source, table);
    }
    return cells <= SMALL_TABLE_CELLS;
}

// An index into Counters::class_blocks, by the steps that a block's longest lane takes.
// Each doubling is eight classes, and a queue's first class is the longest.
FN uint length_class(uint queue, uint steps) {
    uint padded = min(steps + 8, 0xFFFFu);
    uint log = floor_log2(padded);
    return queue * LENGTH_CLASSES + LENGTH_CLASSES - 1 - (8 * log + (padded >> (log - 3) & 7));
}

// Stage 0 is literals and 1 is sequences. NONE if the stage has nothing to do for the block.
FN uint class_in_stage(uint stage, uint block_type, Address content, Sections sections) {
    if (stage == 0) {
        if (block_type != BLOCK_COMPRESSED || sections.literals_type == LITERALS_RAW) return NONE;
        return length_class(LITERAL_QUEUE, sections.literal_count / (sections.streams == 1 ? 1 : 4));
    }
    if (sections.sequence_count == 0) return NONE;
    return length_class(has_small_tables(content, sections) ? SMALL_SEQUENCE_QUEUE : SEQUENCE_QUEUE,
                        sections.sequence_count);
}

// The block at a place in a queue; NONE past its end, or if the block's item has failed.
FN uint queued_block(DecodeArgs args, uint queue, uint place) {
    if (place >= queue_length(args, queue)) return NONE;
    uint block = queue_entry(args, queue, place);
    return reaches(args, args.blocks.at[block].item, FAILED_ENTROPY) ? block : NONE;
}

#endif
