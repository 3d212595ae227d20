// A block's three FSE tables in shared memory, with entries of 64 bits, from which a step takes half the
// instructions that those of format/fse.h need.
//
// An entry's high word is its rank, as in fse.h, plus its table's origin shifted down by the number of state
// bits. So shifting those bits into it gives the next entry's index. Its low word has these fields, from the
// top bit down:
//
//     | all bits | unused | match length symbol | literal length symbol | state bits | extra bits |
//          7         2              6                      6                  5             6
//
// An entry has only its own table's symbol, and no field overflows if the three words of a sequence are
// added. So their sum, the *summary*, tells all about that sequence. The offset's symbol needs no field,
// since it is the number of the offset's extra bits.
//
// The includer defines:
//   BitStream and its functions  see format/sequences.h
//   uint length_code(uint code)  likewise
#ifndef ZLANE_ZSTD_KERNELS_COMMON_WIDE_TABLES_H
#define ZLANE_ZSTD_KERNELS_COMMON_WIDE_TABLES_H

#include "zstd/format/length_codes.h"
#include "zstd/kernels/common/table_sources.h"

const uint STATE_BITS_AT = 6;
const uint LITERAL_SYMBOL_AT = 11;
const uint MATCH_SYMBOL_AT = 17;
const uint ALL_BITS_AT = 25;

// Each table starts at a multiple of its largest size, so the bits that a step shifts in never carry. The
// probabilities that they are built from come last.
const uint LITERAL_LENGTHS_AT = 0;
const uint MATCH_LENGTHS_AT = 512;
const uint OFFSETS_AT = 1024;
const uint PROBABILITIES_AT = OFFSETS_AT + 256;

SHARED(u64, wide_entries, PROBABILITIES_AT + SEQUENCE_SYMBOLS);

// The Workspace of format/workspace.h. The tables are first built as usual, with a halfword in the place of
// each entry, and then widened.
struct Workspace {
    uint first;
};
FN uint halfword(Workspace space, uint index) { return uint(wide_entries[space.first + index]); }
FN void set_halfword(Workspace space, uint index, uint value) {
    wide_entries[space.first + index] = u64(value & 0xFFFF);
}

#include "zstd/format/sequences.h"

// The group widens the entries of `table`, which is the sequence table `which`.
FN void widen_table(FseTable table, uint which) {
    uint size = 1u << table.log;
    for (uint state = size + thread_index(); state < 2 * size; state += DECODE_THREADS) {
        uint entry = uint(wide_entries[table.origin + state]);
        uint symbol = fse_symbol(entry);
        uint state_bits = fse_step_bits(table, entry);
        uint fields = symbol;
        if (which == LITERAL_LENGTH_TABLE)
            fields = symbol << LITERAL_SYMBOL_AT | literal_length_bits(int(symbol));
        if (which == MATCH_LENGTH_TABLE) fields = symbol << MATCH_SYMBOL_AT | match_length_bits(int(symbol));
        fields |= state_bits << STATE_BITS_AT | (low_bits(fields, STATE_BITS_AT) + state_bits) << ALL_BITS_AT;
        uint rank = (table.origin + fse_next_state(entry, 0, state_bits)) >> state_bits;
        wide_entries[table.origin + state] = u64(rank) << 32 | fields;
    }
}

// The whole group calls this. It is also a group_sync_shared().
FN SequenceTables build_wide_tables(DecodeArgs args, uint block) {
    SequenceTables tables = {
        fse_table_at(LITERAL_LENGTHS_AT,
                     table_log(find_table(args, block, LITERAL_LENGTH_TABLE), LITERAL_LENGTH_TABLE)),
        fse_table_at(OFFSETS_AT, table_log(find_table(args, block, OFFSET_TABLE), OFFSET_TABLE)),
        fse_table_at(MATCH_LENGTHS_AT,
                     table_log(find_table(args, block, MATCH_LENGTH_TABLE), MATCH_LENGTH_TABLE))};
    // With waves of up to 32, these three threads are in different ones, and so need not take turns.
    uint own = thread_index() / ENTROPY_THREADS;
    Workspace space = {0};
    if (thread_index() % ENTROPY_THREADS == 0 && own < SEQUENCE_TABLES)
        build_sequence_table(space, PROBABILITIES_AT, tables, own, find_table(args, block, own));
    group_sync_shared();
    widen_table(tables.literal_length, LITERAL_LENGTH_TABLE);
    widen_table(tables.offset, OFFSET_TABLE);
    widen_table(tables.match_length, MATCH_LENGTH_TABLE);
    group_sync_shared();
    return tables;
}

// The entries of the three states that a sequence starts from, and the next three words of the bitstream. A
// step loads the words for the next one before its entries, since it knows their place sooner.
struct WideStates {
    u64 literal_length;
    u64 offset;
    u64 match_length;
    uint first;
    uint second;
    uint third;
};

FN void peek_ahead(INOUT(WideStates) states, BitStream bits) {
    states.first = peek32(bits, 0);
    states.second = peek32(bits, 1);
    states.third = peek32(bits, 2);
}

FN u64 first_wide_entry(FseTable table, INOUT(BitStream) bits) {
    uint state = fse_first_state(table, peek32(bits, 0));
    skip_bits(bits, table.log);
    return wide_entries[table.origin + state];
}

FN WideStates first_wide_states(SequenceTables tables, INOUT(BitStream) bits) {
    WideStates states;
    states.literal_length = first_wide_entry(tables.literal_length, bits);
    states.offset = first_wide_entry(tables.offset, bits);
    states.match_length = first_wide_entry(tables.match_length, bits);
    peek_ahead(states, bits);
    return states;
}

FN uint summary_of(WideStates states) {
    return uint(states.literal_length) + uint(states.match_length) + uint(states.offset);
}

// States of which only the symbols are right, which is all that read_sequence() looks at.
FN SequenceStates symbols_of(uint summary) {
    SequenceStates states = {summary >> LITERAL_SYMBOL_AT, 0, summary >> MATCH_SYMBOL_AT};
    states.offset = low_bits(summary, STATE_BITS_AT) - length_bits(states);
    return states;
}

// The entry after `entry`, whose state bits are at the top of `bits`.
FN u64 next_wide_entry(u64 entry, uint bits) {
    return wide_entries[funnel_left(uint(entry >> 32), bits, uint(entry) >> STATE_BITS_AT)];
}

// Like step_states(). A funnel shift takes its count modulo 32, so no field has to be masked for it.
FN void step_wide_states(INOUT(WideStates) states, INOUT(BitStream) bits) {
    uint offset = uint(states.offset);
    uint lengths = uint(states.literal_length) + uint(states.match_length);
    u64 rest = u64(funnel_left(states.first, states.second, offset)) << 32 |
               funnel_left(states.second, states.third, offset);
    uint upcoming = uint(rest << low_bits(lengths, STATE_BITS_AT) >> 32);  // The state bits.

    skip_bits(bits, summary_of(states) >> ALL_BITS_AT);
    peek_ahead(states, bits);
    uint after_literal = funnel_left(upcoming, 0, uint(states.literal_length) >> STATE_BITS_AT);
    uint after_lengths = funnel_left(upcoming, 0, lengths >> STATE_BITS_AT);
    states.literal_length = next_wide_entry(states.literal_length, upcoming);
    states.match_length = next_wide_entry(states.match_length, after_literal);
    states.offset = next_wide_entry(states.offset, after_lengths);
}

#endif
