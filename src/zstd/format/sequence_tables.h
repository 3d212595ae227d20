// Building the three FSE tables of a sequences section (RFC 8878, 3.1.1.3.2.1).
//
// The includer defines:
//   Workspace and its functions  see workspace.h
#ifndef ZLANE_ZSTD_FORMAT_SEQUENCE_TABLES_H
#define ZLANE_ZSTD_FORMAT_SEQUENCE_TABLES_H

#include "zstd/format/fse.h"
#include "zstd/format/length_codes.h"
#include "zstd/format/sections.h"

// For literal lengths, offsets and match lengths in turn (RFC 8878, 3.1.1.3.2.2).
// clang-format off
TABLE int PREDEFINED_PROBABILITIES[SEQUENCE_SYMBOLS] = {
    4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1,
    -1, -1, -1, -1,

    1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, 0, 0, 0,

    1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1};
// clang-format on

// Where a table's symbols start, in an array that is laid out like the one above.
FN uint first_probability(uint table) {
    return table == LITERAL_LENGTH_TABLE ? 0 : table == OFFSET_TABLE ? 36 : 36 + 32;
}

struct SequenceTables {
    FseTable literal_length;
    FseTable offset;
    FseTable match_length;
};

// Puts the tables end to end from `start`. A table of one state takes two halfwords, so that from an even
// start no two tables share a pair. They still fit: the room and every other table are multiples of 32
// halfwords, so a table of one state always leaves some spare.
// read_sections() has accepted their sources, and none is MODE_REPEAT.
FN SequenceTables lay_out_tables(uint start, TableSource literal_length, TableSource offset,
                                 TableSource match_length) {
    SequenceTables tables;
    tables.literal_length = fse_table_at(start, table_log(literal_length, LITERAL_LENGTH_TABLE));
    start += max(1u << tables.literal_length.log, 2u);
    tables.offset = fse_table_at(start, table_log(offset, OFFSET_TABLE));
    start += max(1u << tables.offset.log, 2u);
    tables.match_length = fse_table_at(start, table_log(match_length, MATCH_LENGTH_TABLE));
    return tables;
}

// Builds one of the three `tables`. It keeps the probabilities in its own part of the SEQUENCE_SYMBOLS
// halfwords from `spare`, so three lanes can build one each at the same time.
FN void build_sequence_table(Workspace space, uint spare, SequenceTables tables, uint table,
                             TableSource source) {
    FseTable own = tables.literal_length;
    if (table == OFFSET_TABLE) own = tables.offset;
    if (table == MATCH_LENGTH_TABLE) own = tables.match_length;
    uint start = own.origin + (1u << own.log);
    if (source.mode == MODE_RLE) {  // A table of one state, which leads to itself and reads no bits.
        set_halfword(space, start, ONE_RANK | fse_symbol(load8(source.address)));
        return;
    }
    Alphabet alphabet = sequence_alphabet(table);
    uint probabilities = spare + first_probability(table);
    if (source.mode == MODE_FSE) {
        Distribution reader = open_distribution(source.address, source.size, alphabet);
        store_probabilities(space, probabilities, reader);
    } else {
        for (uint at = probabilities; at < probabilities + alphabet.symbols; ++at)
            set_halfword(space, at, uint(PREDEFINED_PROBABILITIES[at - spare]) & LESS_THAN_ONE);
    }
    build_fse_table(space, start, own.log, probabilities, alphabet.symbols);
}

#endif
