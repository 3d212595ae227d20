// Building and stepping FSE decoding tables (RFC 8878, 4.1).
//
// The RFC's entry has a symbol, a number of bits to read, and a baseline to add them to. To fit 16 bits, an
// entry here is `rank << 6 | symbol`, where a symbol of probability p has the ranks p to 2p - 1 in table
// order. The next state is the rank, with bits shifted in until it has log + 1 of them. So a state here is
// the RFC's plus the table's size. For a symbol of probability 3, in a table of 32 states:
//
//     rank      bits read   next state   the RFC's
//     3 =  11       4       11xxxx       16 to 31
//     4 = 100       3       100xxx        0 to  7
//     5 = 101       3       101xxx        8 to 15
//
// The includer defines:
//   Workspace and its functions  see workspace.h
#ifndef ZLANE_ZSTD_FORMAT_FSE_H
#define ZLANE_ZSTD_FORMAT_FSE_H

#include "zstd/format/distribution.h"
#include "zstd/format/workspace.h"

const uint FSE_SYMBOL_BITS = 6;
const uint ONE_RANK = 1u << FSE_SYMBOL_BITS;
const uint LESS_THAN_ONE = 0xFFFF;  // The probability -1, as a halfword holds it.

struct FseTable {
    uint origin;  // A state's entry is in the halfword `origin + state`; the sum may wrap.
    uint log;
};

FN FseTable fse_table_at(uint start, uint log) {
    FseTable table = {start - (1u << log), log};
    return table;
}

FN uint fse_entry(Workspace space, FseTable table, uint state) {
    return halfword(space, table.origin + state);
}
FN uint fse_symbol(uint entry) { return low_bits(entry, FSE_SYMBOL_BITS); }
// How many bits the step from this entry reads: what its rank lacks of log + 1.
FN uint fse_step_bits(FseTable table, uint entry) { return table.log + FSE_SYMBOL_BITS - floor_log2(entry); }

// These two take their bits from the top of `bits`.
FN uint fse_first_state(FseTable table, uint bits) { return shift_in(1, bits, table.log); }
FN uint fse_next_state(uint entry, uint bits, uint step_bits) {
    return shift_in(entry >> FSE_SYMBOL_BITS, bits, step_bits);
}

// The first of three steps in building a table of `size` states at `start`. It gives the last states to the
// symbols of less than one, and returns how many states are left for the others.
//
// `list` holds the probabilities, and is overwritten with the first entry of each of those other symbols. As
// its rank is its probability, that entry also tells how many states the symbol gets.
FN uint list_symbols(Workspace space, uint start, uint size, uint list, uint symbols) {
    uint listed = 0;
    uint states = size;
    for (uint symbol = 0; symbol < symbols; ++symbol) {
        uint probability = halfword(space, list + symbol);
        if (probability == LESS_THAN_ONE) {
            set_halfword(space, start + --states, ONE_RANK | symbol);
        } else if (probability != 0) {
            set_halfword(space, list + listed++, probability * ONE_RANK | symbol);
        }
    }
    return states;
}

// The second step deals the first `states` out to the listed symbols, in the RFC's order, and leaves in each
// state its symbol's place in the list. The RFC loops over symbols, and then over each one's states. This
// has one loop of `size` visits and no branch, so lanes that build different tables stay in step.
FN void spread_symbols(Workspace space, uint start, uint size, uint states, uint list, uint symbols) {
    uint stride = size / 2 + size / 8 + 3;
    uint started = 0;                        // Symbols that have got a state.
    uint left = 0;                           // States that the latest of them has yet to get.
    uint following = halfword(space, list);  // The next symbol, loaded before it is needed.
    for (uint visit = 0; visit < size; visit += 4) {
        UNROLL
        for (uint i = 0; i < 4; ++i) {
            uint state = (visit + i) * stride & (size - 1);
            bool taken = state < states;
            bool starts = taken && left == 0;
            started += uint(starts);
            left = (starts ? following / ONE_RANK : left) - uint(taken);
            following = halfword(space, list + min(started, symbols - 1));
            if (taken) set_halfword(space, start + state, started - 1);
        }
    }
}

// Builds a table from the probabilities of `symbols` symbols, which add up to its size. It overwrites them.
FN FseTable build_fse_table(Workspace space, uint start, uint log, uint probabilities, uint symbols) {
    uint states = list_symbols(space, start, 1u << log, probabilities, symbols);
    spread_symbols(space, start, 1u << log, states, probabilities, symbols);

    // The third step: in order, each state takes its symbol's entry from the list, and raises its rank.
    uint at = start;
    for (; at + 4 <= start + states; at += 4)
        set_four_halfwords(space, at,
                           add_to_four_halfwords(space, probabilities, four_halfwords(space, at), ONE_RANK));
    for (; at < start + states; ++at)
        set_halfword(space, at, add_to_halfword(space, probabilities + halfword(space, at), ONE_RANK));
    return fse_table_at(start, log);
}

// Reads a description to its end, into one halfword a symbol.
FN void store_probabilities(Workspace space, uint probabilities, INOUT(Distribution) reader) {
    for (uint symbol = 0; symbol < reader.alphabet.symbols; ++symbol)
        set_halfword(space, probabilities + symbol, 0);
    while (has_probability(reader)) {
        uint symbol = reader.symbol;
        set_halfword(space, probabilities + symbol, uint(next_probability(reader)) & LESS_THAN_ONE);
    }
}

#endif
