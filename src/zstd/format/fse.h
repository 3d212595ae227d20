// Building and stepping FSE decoding tables (RFC 8878, 4.1).
//
// Tables live in a Workspace of 16-bit cells: shared memory in a kernel, an array on the CPU. The includer
// defines that type, with `uint cell(Workspace, uint index)` and `set_cell(Workspace,
// uint index, uint value)`.
//
// An entry is `rank << 6 | symbol`, where a symbol of probability p has the ranks p to 2p - 1 in table order.
// The next state is the rank, with bits shifted in until it has log + 1 of them. So a state keeps its top
// bit: it runs from the table's size to twice that.
#ifndef ZLANE_ZSTD_FORMAT_FSE_H
#define ZLANE_ZSTD_FORMAT_FSE_H

#include "zstd/format/distribution.h"

const uint FSE_SYMBOL_BITS = 6;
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
FN uint fse_first_state(FseTable table, uint bits) { return funnel_left(1, bits, table.log); }
FN uint fse_next_state(uint entry, uint bits, uint step_bits) {
    return funnel_left(entry >> FSE_SYMBOL_BITS, bits, step_bits);
}

// Builds a table from the probabilities of `symbols` symbols, which add up to its size. It uses them up.
FN FseTable build_fse_table(Workspace space, uint first_cell, uint log, uint probabilities, uint symbols) {
    uint size = 1u << log;
    uint spread_end = size;
    for (uint symbol = 0; symbol < symbols; ++symbol) {
        if (cell(space, probabilities + symbol) != LESS_THAN_ONE) continue;
        set_cell(space, first_cell + --spread_end, symbol);
    }

    uint stride = size / 2 + size / 8 + 3;
    uint position = 0;
    uint next_symbol = 0;
    uint left = 0;
    for (uint placed = 0; placed < spread_end; ++placed) {  // One flat loop keeps a wave's lanes in step.
        while (left == 0 || left == LESS_THAN_ONE) left = cell(space, probabilities + next_symbol++);
        --left;
        set_cell(space, first_cell + position, next_symbol - 1);
        do {
            position = (position + stride) & (size - 1);
        } while (position >= spread_end);
    }

    for (uint state = 0; state < size; ++state) {
        uint symbol = cell(space, first_cell + state);
        uint rank = state < spread_end ? cell(space, probabilities + symbol) : 1;
        set_cell(space, probabilities + symbol, rank + 1);
        set_cell(space, first_cell + state, rank << FSE_SYMBOL_BITS | symbol);
    }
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
