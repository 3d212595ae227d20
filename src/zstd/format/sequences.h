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

// The workspace: the probabilities of the table being built, and then the three tables.
const uint SEQUENCE_PROBABILITIES = 0;
const uint FIRST_SEQUENCE_TABLE = 54;

// Past at most 31 offset bits and twice 16 length bits, there is still a word of state bits.
const uint SEQUENCE_PEEK_BITS = 96;

// clang-format off
TABLE int PREDEFINED_PROBABILITIES[36 + 32 + 53] = {
    4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1,
    -1, -1, -1, -1,

    1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, 0, 0, 0,

    1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1};
// clang-format on

// The cell after a table.
FN uint table_end(FseTable table) { return table.origin + (2u << table.log); }

// Builds a table from a description that read_sections() has accepted. Its mode is not MODE_REPEAT.
FN FseTable build_sequence_table(Workspace space, uint first_cell, uint table, TableSource source) {
    if (source.mode == MODE_RLE) {
        set_cell(space, first_cell, 1u << FSE_SYMBOL_BITS | fse_symbol(load8(source.address)));
        return fse_table_at(first_cell, 0);
    }
    Alphabet alphabet = sequence_alphabet(table);
    uint log = predefined_log(table);
    if (source.mode == MODE_FSE) {
        Distribution reader = open_distribution(source.address, source.size, alphabet);
        store_probabilities(space, SEQUENCE_PROBABILITIES, reader);
        log = reader.log;
    } else {
        uint first = table == LITERAL_LENGTH_TABLE ? 0 : table == OFFSET_TABLE ? 36 : 36 + 32;
        for (uint symbol = 0; symbol < alphabet.symbols; ++symbol) {
            uint probability = uint(PREDEFINED_PROBABILITIES[first + symbol]);
            set_cell(space, SEQUENCE_PROBABILITIES + symbol, probability & LESS_THAN_ONE);
        }
    }
    return build_fse_table(space, first_cell, log, SEQUENCE_PROBABILITIES, alphabet.symbols);
}

struct SequenceTables {
    FseTable literal_length;
    FseTable offset;
    FseTable match_length;
};

// The table entries of the three current states.
struct SequenceReader {
    uint literal_length;
    uint offset;
    uint match_length;
    uint state_bits;  // What the last step to these states took.
};

// What a step has read of a sequence. Nothing in the next step waits for the rest of its decoding.
struct CodedSequence {
    uint literal_code;  // As length_code() gives it.
    uint match_code;
    uint offset_bits;
    uint offset_window;
    uint length_window;
};

struct Sequence {
    uint literal_length;
    uint match_length;
    uint offset;
};

FN SequenceReader start_sequences(Workspace space, SequenceTables tables, INOUT(BitStream) bits) {
    uint window = peek32(bits, 0);
    uint literal_length = fse_first_state(tables.literal_length, window);
    uint offset = fse_first_state(tables.offset, window << tables.literal_length.log);
    uint match_length =
        fse_first_state(tables.match_length, window << (tables.literal_length.log + tables.offset.log));
    skip_bits(bits, tables.literal_length.log + tables.offset.log + tables.match_length.log);
    SequenceReader reader = {fse_entry(space, tables.literal_length, literal_length),
                             fse_entry(space, tables.offset, offset),
                             fse_entry(space, tables.match_length, match_length), 0};
    return reader;
}

// Reads a sequence and steps to the next, without a branch. The format has no step after the last sequence;
// sequences_ended() gives those bits back.
FN CodedSequence step_sequence(Workspace space, SequenceTables tables, INOUT(SequenceReader) reader,
                               INOUT(BitStream) bits) {
    uint literal_code = length_code(fse_symbol(reader.literal_length));
    uint match_code = length_code(FIRST_MATCH_LENGTH_CODE + fse_symbol(reader.match_length));
    uint offset_bits = fse_symbol(reader.offset);
    uint extra_bits = (offset_bits + match_code + literal_code) & 255;

    // All that it may need is fetched before it knows how much that is.
    uint first = peek32(bits, 0);
    uint second = peek32(bits, 1);
    uint third = peek32(bits, 2);
    CodedSequence coded = {literal_code, match_code, offset_bits, first,
                           funnel_left(first, second, offset_bits)};
    uint state_window =
        funnel_left(extra_bits < 32 ? first : second, extra_bits < 32 ? second : third, extra_bits);

    uint literal_step = fse_step_bits(tables.literal_length, reader.literal_length);
    uint match_step = fse_step_bits(tables.match_length, reader.match_length);
    uint offset_step = fse_step_bits(tables.offset, reader.offset);
    uint literal_state = fse_next_state(reader.literal_length, state_window, literal_step);
    uint match_state = fse_next_state(reader.match_length, state_window << literal_step, match_step);
    uint offset_state =
        fse_next_state(reader.offset, state_window << (literal_step + match_step), offset_step);
    reader.literal_length = fse_entry(space, tables.literal_length, literal_state);
    reader.match_length = fse_entry(space, tables.match_length, match_state);
    reader.offset = fse_entry(space, tables.offset, offset_state);
    reader.state_bits = literal_step + match_step + offset_step;
    skip_bits(bits, extra_bits + reader.state_bits);
    return coded;
}

FN Sequence finish_sequence(CodedSequence coded, INOUT(RepeatOffsets) repeats) {
    uint match_length = (coded.match_code >> 8) + high_bits(coded.length_window, coded.match_code);
    uint literal_length = (coded.literal_code >> 8) +
                          high_bits(coded.length_window << (coded.match_code & 31), coded.literal_code);
    uint offset =
        next_offset(repeats, funnel_left(1, coded.offset_window, coded.offset_bits), literal_length != 0);
    Sequence sequence = {literal_length, match_length, offset};
    return sequence;
}

// Whether the sequences so far used exactly the bits that the stream has.
FN bool sequences_ended(SequenceReader reader, BitStream bits) {
    return bits_left(bits) + int(reader.state_bits) == 0;
}

#endif
