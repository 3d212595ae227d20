// The queues of the entropy stages, which are sorted by how long a block takes. Lanes of a wave decode
// different blocks in step, so blocks of like length belong together; and the longest go first, so that short
// ones fill the end of the dispatch.
//
// It is a counting sort: parse_sections counts the blocks of each length class, and queue_blocks places them.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_QUEUES_H
#define ZLANE_ZSTD_KERNELS_COMMON_QUEUES_H

#include "zstd/kernels/common/stage.h"

// The block must have sequences. The size of a repeated table is not known yet, so it counts as large.
FN bool has_small_tables(Address content, Sections sections) {
    uint halfwords = 0;
    UNROLL
    for (uint table = 0; table < SEQUENCE_TABLES; ++table) {
        TableSource source = block_table(content, sections.bitstream_at, sections, table);
        halfwords += source.mode == MODE_REPEAT ? SMALL_TABLE_HALFWORDS + 1 : 1u << table_log(source, table);
    }
    return halfwords <= SMALL_TABLE_HALFWORDS;
}

// An index into Counters::class_blocks, for a block whose busiest lane decodes `steps` literals or sequences.
// The class is like a tiny float: the number's logarithm, and then its next three bits. So blocks in a class
// differ by an eighth at most. Classes count down, which puts the longest first.
FN uint length_class(uint queue, uint steps) {
    uint padded = min(steps + 8, 0xFFFFu);  // From 8 up, a number has three bits below its highest.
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

// Whether decode_long_literals takes this block of the literal queue. It is ten times as quick over one
// block, but does over twice the work, so it takes none where there are blocks enough to fill the device.
FN bool has_long_literals(DecodeArgs args, uint block) {
    return queue_length(args, LITERAL_QUEUE) <= FEW_LITERAL_BLOCKS &&
           args.blocks.at[block].sections.literals_type != LITERALS_RLE &&
           args.blocks.at[block].sections.literal_count >= MIN_LONG_LITERALS;
}

// The block at a place in a queue; NONE past its end, or if the block's item has failed.
FN uint queued_block(DecodeArgs args, uint queue, uint place) {
    if (place >= queue_length(args, queue)) return NONE;
    uint block = queued_at(args, queue, place);
    return survives_to(args, args.blocks.at[block].item, FAILED_ENTROPY) ? block : NONE;
}

#endif
