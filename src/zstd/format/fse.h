// Building and stepping FSE decoding tables (RFC 8878, 4.1).
//
// An entry is `rank << 6 | symbol`, where a symbol of probability p has the ranks p to 2p - 1 in table order.
// The next state is the rank, with bits shifted in until it has log + 1 of them. So a state keeps its top
// bit: it runs from the table's size to twice that.
#ifndef ZLANE_ZSTD_FORMAT_FSE_H
#define ZLANE_ZSTD_FORMAT_FSE_H

#include "zstd/format/cells.h"
#include "zstd/format/distribution.h"

const uint FSE_SYMBOL_BITS = 6;
const uint ONE_RANK = 1u << FSE_SYMBOL_BITS;
const uint LESS_THAN_ONE = 0xFFFF;  // The probability -1, as a cell holds it.

struct FseTable {
    uint origin;  // A state's entry is in the cell `origin + state`; the sum may wrap.
    uint log;
};

FN FseTable fse_table_at(uint first_cell, uint log) {
    FseTable table = {first_cell - (1u << log), log};
    return table;
}

FN uint fse_entry(Workspace space, FseTable table, uint state) { return cell(space, table.origin + state); }
FN uint fse_symbol(uint entry) { return low_bits(entry, FSE_SYMBOL_BITS); }
FN uint fse_step_bits(FseTable table, uint entry) { return table.log + FSE_SYMBOL_BITS - floor_log2(entry); }

// These two take their bits from the top of `bits`.
FN uint fse_first_state(FseTable table, uint bits) { return shift_in(1, bits, table.log); }
FN uint fse_next_state(uint entry, uint bits, uint step_bits) {
    return shift_in(entry >> FSE_SYMBOL_BITS, bits, step_bits);
}

// Gives the last states to the symbols of less than one, and returns how many are left. In place of the
// probabilities, it lists the first entry of each other symbol that has any.
FN uint list_symbols(Workspace space, uint first_cell, uint size, uint list, uint symbols) {
    uint listed = 0;
    uint states = size;
    for (uint symbol = 0; symbol < symbols; ++symbol) {
        uint probability = cell(space, list + symbol);
        if (probability == LESS_THAN_ONE) {
            set_cell(space, first_cell + --states, ONE_RANK | symbol);
        } else if (probability != 0) {
            set_cell(space, list + listed++, probability * ONE_RANK | symbol);
        }
    }
    return states;
}

// Gives each of the first `states` its symbol's place in the list. The stride visits every state once.
FN void spread_symbols(Workspace space, uint first_cell, uint size, uint states, uint list, uint symbols) {
    uint stride = size / 2 + size / 8 + 3;
    uint started = 0;
    uint left = 0;
    uint following = cell(space, list);
    for (uint visit = 0; visit < size; visit += 4) {
        UNROLL
        for (uint i = 0; i < 4; ++i) {
            uint state = (visit + i) * stride & (size - 1);
            bool taken = state < states;
            bool starts = taken && left == 0;
            started += uint(starts);
            left = (starts ? following / ONE_RANK : left) - uint(taken);
            following = cell(space, list + min(started, symbols - 1));
            if (taken) set_cell(space, first_cell + state, started - 1);
        }
    }
}

// Builds a table from the probabilities of `symbols` symbols, which add up to its size. It uses them up.
FN FseTable build_fse_table(Workspace space, uint first_cell, uint log, uint probabilities, uint symbols) {
    uint states = list_symbols(space, first_cell, 1u << log, probabilities, symbols);
    spread_symbols(space, first_cell, 1u << log, states, probabilities, symbols);

    // Each state takes its symbol's next entry.
    uint at = first_cell;
    for (; at + 4 <= first_cell + states; at += 4)
        set_four_cells(space, at, add_to_four_cells(space, probabilities, four_cells(space, at), ONE_RANK));
    for (; at < first_cell + states; ++at)
        set_cell(space, at, add_to_cell(space, probabilities + cell(space, at), ONE_RANK));
    return fse_table_at(first_cell, log);
}

// Reads a description to its end, into one cell a symbol.
FN void store_probabilities(Workspace space, uint probabilities, INOUT(Distribution) reader) {
    for (uint symbol = 0; symbol < reader.alphabet.symbols; ++symbol)
        set_cell(space, probabilities + symbol, 0);
    while (has_probability(reader)) {
        uint symbol = reader.symbol;
        set_cell(space, probabilities + symbol, uint(next_probability(reader)) & LESS_THAN_ONE);
    }
}

#endif
