// The sequences section: its three tables and its bitstream (RFC 8878, 3.1.1.3.2).
//
// The includer defines Workspace (see fse.h), BitStream (see huffman.h), and `uint length_code(uint code)`,
// which gives pack_length_code(code) from wherever that is fastest.
#ifndef ZLANE_ZSTD_FORMAT_SEQUENCES_H
#define ZLANE_ZSTD_FORMAT_SEQUENCES_H

#include "zstd/format/fse.h"
#include "zstd/format/length_codes.h"
#include "zstd/format/repeat_offsets.h"
#include "zstd/format/sections.h"

// The workspace starts with a cell for the probability of each symbol of the three tables.
const uint SEQUENCE_SYMBOLS = 36 + 32 + 53;

// Past at most 31 offset bits and twice 16 length bits, there is still a word of state bits.
const uint SEQUENCE_PEEK_BITS = 96;

// clang-format off
TABLE int PREDEFINED_PROBABILITIES[SEQUENCE_SYMBOLS] = {
    4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1,
    -1, -1, -1, -1,

    1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, 0, 0, 0,

    1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1};
// clang-format on

struct SequenceTables {
    FseTable literal_length;
    FseTable offset;
    FseTable match_length;
};

// Puts the tables end to end from `first_cell`.
// read_sections() has accepted their sources, and none is MODE_REPEAT.
FN SequenceTables lay_out_tables(uint first_cell, TableSource literal_length, TableSource offset,
                                 TableSource match_length) {
    SequenceTables tables;
    tables.literal_length = fse_table_at(first_cell, table_log(literal_length, LITERAL_LENGTH_TABLE));
    first_cell += 1u << tables.literal_length.log;
    tables.offset = fse_table_at(first_cell, table_log(offset, OFFSET_TABLE));
    first_cell += 1u << tables.offset.log;
    tables.match_length = fse_table_at(first_cell, table_log(match_length, MATCH_LENGTH_TABLE));
    return tables;
}

// The three can be built at the same time.
FN void build_sequence_table(Workspace space, SequenceTables tables, uint table, TableSource source) {
    FseTable own = tables.literal_length;
    if (table == OFFSET_TABLE) own = tables.offset;
    if (table == MATCH_LENGTH_TABLE) own = tables.match_length;
    uint first_cell = own.origin + (1u << own.log);
    if (source.mode == MODE_RLE) {
        set_cell(space, first_cell, 1u << FSE_SYMBOL_BITS | fse_symbol(load8(source.address)));
        return;
    }
    Alphabet alphabet = sequence_alphabet(table);
    uint probabilities = table == LITERAL_LENGTH_TABLE ? 0 : table == OFFSET_TABLE ? 36 : 36 + 32;
    if (source.mode == MODE_FSE) {
        Distribution reader = open_distribution(source.address, source.size, alphabet);
        store_probabilities(space, probabilities, reader);
    } else {
        for (uint at = probabilities; at < probabilities + alphabet.symbols; ++at)
            set_cell(space, at, uint(PREDEFINED_PROBABILITIES[at]) & LESS_THAN_ONE);
    }
    build_fse_table(space, first_cell, own.log, probabilities, alphabet.symbols);
}

// The table entries of the three states that a sequence starts from.
struct SequenceStates {
    uint literal_length;
    uint offset;
    uint match_length;
};

struct Sequence {
    uint literal_length;
    uint match_length;
    uint offset;
};

FN SequenceStates first_states(Workspace space, SequenceTables tables, INOUT(BitStream) bits) {
    uint window = peek32(bits, 0);
    uint literal_length = fse_first_state(tables.literal_length, window);
    uint offset = fse_first_state(tables.offset, window << tables.literal_length.log);
    uint match_length =
        fse_first_state(tables.match_length, window << (tables.literal_length.log + tables.offset.log));
    skip_bits(bits, tables.literal_length.log + tables.offset.log + tables.match_length.log);
    SequenceStates states = {fse_entry(space, tables.literal_length, literal_length),
                             fse_entry(space, tables.offset, offset),
                             fse_entry(space, tables.match_length, match_length)};
    return states;
}

FN uint literal_code(SequenceStates states) { return length_code(fse_symbol(states.literal_length)); }
FN uint match_code(SequenceStates states) {
    return length_code(FIRST_MATCH_LENGTH_CODE + fse_symbol(states.match_length));
}

// What the sequence itself takes of the stream. The last one must end it, as no step follows.
FN uint extra_bits(SequenceStates states) {
    return (fse_symbol(states.offset) + match_code(states) + literal_code(states)) & 255;
}

// The sequence that starts at `bits`. Nothing in the step to the next waits for this.
FN Sequence read_sequence(SequenceStates states, BitStream bits, INOUT(RepeatOffsets) repeats) {
    uint offset_bits = fse_symbol(states.offset);
    uint offset_window = peek32(bits, 0);
    uint window = funnel_left(offset_window, peek32(bits, 1), offset_bits);
    uint match = match_code(states);
    uint literal = literal_code(states);
    uint match_length = (match >> 8) + high_bits(window, match);
    uint literal_length = (literal >> 8) + high_bits(window << (match & 31), literal);
    uint offset = next_offset(repeats, funnel_left(1, offset_window, offset_bits), literal_length != 0);
    Sequence sequence = {literal_length, match_length, offset};
    return sequence;
}

// Passes over a sequence and steps to the next, without a branch.
FN void step_states(Workspace space, SequenceTables tables, INOUT(SequenceStates) states,
                    INOUT(BitStream) bits) {
    // All that it may need is fetched before it knows how much that is.
    uint first = peek32(bits, 0);
    uint second = peek32(bits, 1);
    uint third = peek32(bits, 2);
    uint extra = extra_bits(states);
    uint window = funnel_left(extra < 32 ? first : second, extra < 32 ? second : third, extra);

    uint literal_step = fse_step_bits(tables.literal_length, states.literal_length);
    uint match_step = fse_step_bits(tables.match_length, states.match_length);
    uint offset_step = fse_step_bits(tables.offset, states.offset);
    uint literal_state = fse_next_state(states.literal_length, window, literal_step);
    uint match_state = fse_next_state(states.match_length, window << literal_step, match_step);
    uint offset_state = fse_next_state(states.offset, window << (literal_step + match_step), offset_step);
    states.literal_length = fse_entry(space, tables.literal_length, literal_state);
    states.match_length = fse_entry(space, tables.match_length, match_state);
    states.offset = fse_entry(space, tables.offset, offset_state);
    skip_bits(bits, extra + literal_step + match_step + offset_step);
}

#endif
