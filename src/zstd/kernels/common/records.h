// A record is a decoded sequence, in 8 bytes: its offset, which may be symbolic, and the running totals of
// literal bytes and of match bytes in its block. Totals rather than lengths let any lane place any sequence
// without a scan.
//
//     | offset: 32 bits | match total - 1: 16 bits | literal total: 16 bits |
//
// A block has up to 2^17 bytes, so a total needs 17 bits. But totals only grow: that top bit is 0 up to some
// record, and 1 from there on. The block keeps the index of that record, as `literal_wrap` and `match_wrap`.
// The match total can be 2^17 itself, and is never 0, which is why it is stored less one.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_RECORDS_H
#define ZLANE_ZSTD_KERNELS_COMMON_RECORDS_H

#include "zstd/format/repeat_offsets.h"

const uint RECORD_BYTES = 8;
const uint RECORD_WRAP = 0x10000;

// The state of a block after some of its sequences.
struct RecordWriter {
    RepeatOffsets repeats;
    uint literals;
    uint matches_less_one;
    uint literals_wrapped;  // How many records so far have a total with its top bit set.
    uint matches_wrapped;
};

FN RecordWriter open_records() {
    RecordWriter writer = {symbolic_offsets(), 0, ~0u, 0, 0};
    return writer;
}

FN u64 add_record(INOUT(RecordWriter) writer, uint literal_length, uint match_length, uint offset) {
    writer.literals += literal_length;
    writer.matches_less_one += match_length;
    writer.literals_wrapped += writer.literals / RECORD_WRAP;
    writer.matches_wrapped += writer.matches_less_one / RECORD_WRAP;
    return u64(offset) << 32 | (writer.matches_less_one << 16 | (writer.literals & 0xFFFF));
}

FN uint record_offset(u64 record) { return uint(record >> 32); }

FN uint record_literal_total(u64 record, uint index, uint wrap) {
    return (uint(record) & 0xFFFF) + (index >= wrap ? RECORD_WRAP : 0);
}

FN uint record_match_total(u64 record, uint index, uint wrap) {
    return (uint(record) >> 16) + 1 + (index >= wrap ? RECORD_WRAP : 0);
}

#endif
