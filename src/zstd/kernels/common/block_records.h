// What both kernels for sequences do around a block's records: check their totals, and tell later stages.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_BLOCK_RECORDS_H
#define ZLANE_ZSTD_KERNELS_COMMON_BLOCK_RECORDS_H

#include "zstd/kernels/common/records.h"
#include "zstd/kernels/common/stage.h"

// The most bytes that a block's sequences may take from its literals, and from matches.
struct RecordLimits {
    uint literals;
    uint matches;
};

FN RecordLimits record_limits(DecodeArgs args, uint block) {
    uint literals = args.blocks.at[block].sections.literal_count;
    RecordLimits limits = {literals,
                           block_maximum(args.frames.at[args.blocks.at[block].frame].window) - literals};
    return limits;
}

// Asking once a round is enough. One round cannot take a total past 32 bits, and records that are too long do
// no harm until they are executed.
FN bool is_within(RecordWriter writer, RecordLimits limits) {
    return writer.literals <= limits.literals && writer.matches_less_one < limits.matches;
}

// `writer` has had all of the block's `sequences`.
FN void close_records(DecodeArgs args, uint block, RecordWriter writer, RecordLimits limits, uint sequences) {
    args.blocks.at[block].decoded_size = limits.literals + writer.matches_less_one + 1;
    args.blocks.at[block].literal_wrap = sequences - writer.literals_wrapped;
    args.blocks.at[block].match_wrap = sequences - writer.matches_wrapped;
    args.blocks.at[block].repeats = writer.repeats;
}

#endif
