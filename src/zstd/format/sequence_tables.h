// Building the three tables of a sequences section (RFC 8878, 3.1.1.3.2.1).
#ifndef ZLANE_ZSTD_FORMAT_SEQUENCE_TABLES_H
#define ZLANE_ZSTD_FORMAT_SEQUENCE_TABLES_H

#include "zstd/format/fse.h"
#include "zstd/format/length_codes.h"
#include "zstd/format/sections.h"

// clang-format off
TABLE int PREDEFINED_PROBABILITIES[SEQUENCE_SYMBOLS] = {
    4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1,
    -1, -1, -1, -1,

    1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, 0, 0, 0,

    1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1};
// clang-format on

// Of a table, among those.
FN uint first_probability(uint table) {
    return table == LITERAL_LENGTH_TABLE ? 0 : table == OFFSET_TABLE ? 36 : 36 + 32;
}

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

// The three can be built at the same time, with SEQUENCE_SYMBOLS cells from `spare` for their probabilities.
FN void build_sequence_table(Workspace space, uint spare, SequenceTables tables, uint table,
                             TableSource source) {
    FseTable own = tables.literal_length;
    if (table == OFFSET_TABLE) own = tables.offset;
    if (table == MATCH_LENGTH_TABLE) own = tables.match_length;
    uint first_cell = own.origin + (1u << own.log);
    if (source.mode == MODE_RLE) {
        set_cell(space, first_cell, ONE_RANK | fse_symbol(load8(source.address)));
        return;
    }
    Alphabet alphabet = sequence_alphabet(table);
    uint probabilities = spare + first_probability(table);
    if (source.mode == MODE_FSE) {
        Distribution reader = open_distribution(source.address, source.size, alphabet);
        store_probabilities(space, probabilities, reader);
    } else {
        for (uint at = probabilities; at < probabilities + alphabet.symbols; ++at)
            set_cell(space, at, uint(PREDEFINED_PROBABILITIES[at - spare]) & LESS_THAN_ONE);
    }
    build_fse_table(space, first_cell, own.log, probabilities, alphabet.symbols);
}

#endif
