// Reading the description of a Huffman tree, which gives the weight of each symbol (RFC 8878, 4.2.1). The
// result is the symbols sorted by weight, which is the order of their codes.
//
// The includer defines:
//   Workspace and its functions                           see workspace.h
//   SymbolList                                            a handle to 256 bytes, passed by value
//   void clear_symbols(SymbolList)                        prepares it for put_symbol()
//   void put_symbol(SymbolList, uint place, uint symbol)  is called at most once for each place
//   uint listed_symbol(SymbolList, uint place)            gives what was put there
#ifndef ZLANE_ZSTD_FORMAT_HUFFMAN_TREE_H
#define ZLANE_ZSTD_FORMAT_HUFFMAN_TREE_H

#include "zstd/format/fse.h"

const uint MAX_CODE_BITS = 11;
const uint WEIGHT_VALUES = MAX_CODE_BITS + 1;
const uint MAX_WEIGHT_LOG = 6;

// Places in the workspace. read_huffman_tree() leaves the first TREE_HALFWORDS, and needs the rest only while
// it runs.
const uint WEIGHT_ENDS = 0;  // For each weight, where its sorted symbols end.
const uint TREE_HALFWORDS = WEIGHT_ENDS + WEIGHT_VALUES;
const uint WEIGHTS = TREE_HALFWORDS;
const uint WEIGHT_TABLE = WEIGHTS + 256;
const uint WEIGHT_PROBABILITIES = WEIGHT_TABLE + (1u << MAX_WEIGHT_LOG);

// The next 17 bits of the weights' bitstream, of which `left` are unread, at the top of a word.
FN uint peek_weight_bits(Address address, uint size, int left) {
    uint from = uint(max(left - 17, 0));
    return funnel_right(bits_at(address, size, from), 0, uint(left) - from);
}

// Weights that are coded by two FSE states in turn (RFC 8878, 4.2.1.2). Returns their number; 0 if corrupt.
FN uint read_compressed_weights(Workspace space, Address address, uint size) {
    Alphabet alphabet = {WEIGHT_VALUES, MAX_WEIGHT_LOG};
    Distribution reader = open_distribution(address, size, alphabet);
    store_probabilities(space, WEIGHT_PROBABILITIES, reader);
    uint skipped = distribution_bytes(reader);
    if (skipped == 0) return 0;
    FseTable table = build_fse_table(space, WEIGHT_TABLE, reader.log, WEIGHT_PROBABILITIES, WEIGHT_VALUES);

    address += skipped;
    size -= skipped;
    int left = backward_stream_bits(address, size);
    if (left < int(2 * table.log)) return 0;
    uint bits = peek_weight_bits(address, size, left);
    uint even = fse_entry(space, table, fse_first_state(table, bits));
    uint odd = fse_entry(space, table, fse_first_state(table, bits << table.log));
    left -= int(2 * table.log);
    for (uint count = 2; count < 256; count += 2) {
        set_halfword(space, WEIGHTS + count - 2, fse_symbol(even));
        set_halfword(space, WEIGHTS + count - 1, fse_symbol(odd));
        bits = peek_weight_bits(address, size, left);
        uint even_bits = fse_step_bits(table, even);
        uint odd_bits = fse_step_bits(table, odd);
        even = fse_entry(space, table, fse_next_state(even, bits, even_bits));
        odd = fse_entry(space, table, fse_next_state(odd, bits << even_bits, odd_bits));
        left -= int(even_bits + odd_bits);
        // The first state to run out of bits is dropped, and the other's symbol is the last weight. If that
        // first one is `even`, all are stored already. If it is `odd`, the new `even` adds one.
        if (left < 0) {
            set_halfword(space, WEIGHTS + count, fse_symbol(even));
            return left + int(odd_bits) < 0 ? count : count + 1;
        }
    }
    return 0;
}

// Stores the weights that the description states, and returns their number; 0 if it is corrupt.
FN uint read_weights(Workspace space, Address description) {
    uint header = load8(description);
    if (header < 128) return read_compressed_weights(space, description + 1, header);
    uint count = header - 127;
    for (uint symbol = 0; symbol < count; ++symbol) {
        uint pair = load8(description + 1 + symbol / 2);
        set_halfword(space, WEIGHTS + symbol, symbol % 2 == 0 ? pair >> 4 : pair & 15);
    }
    return count;
}

// A counting sort, by weight and then by value. Symbols go four at a time, so their number is first padded
// with unused ones, of weight 0. WEIGHT_ENDS holds each weight's count, then its start, and at last its end.
FN void sort_symbols(Workspace space, SymbolList sorted, uint symbols) {
    clear_symbols(sorted);
    for (uint symbol = symbols; symbol % 4 != 0; ++symbol) set_halfword(space, WEIGHTS + symbol, 0);
    for (uint weight = 0; weight < WEIGHT_VALUES; ++weight) set_halfword(space, WEIGHT_ENDS + weight, 0);
    for (uint symbol = 0; symbol < symbols; symbol += 4)
        add_to_four_halfwords(space, WEIGHT_ENDS, four_halfwords(space, WEIGHTS + symbol), 1);
    uint start = 0;
    for (uint weight = 0; weight < WEIGHT_VALUES; ++weight) {
        uint count = halfword(space, WEIGHT_ENDS + weight);
        set_halfword(space, WEIGHT_ENDS + weight, start);
        start += count;
    }
    for (uint symbol = 0; symbol < symbols; symbol += 4) {
        uvec4 places = add_to_four_halfwords(space, WEIGHT_ENDS, four_halfwords(space, WEIGHTS + symbol), 1);
        put_symbol(sorted, places.x, symbol);
        put_symbol(sorted, places.y, symbol + 1);
        put_symbol(sorted, places.z, symbol + 2);
        put_symbol(sorted, places.w, symbol + 3);
    }
}

// The last symbol's weight is not stated: it completes a power of two.
struct TreeTop {
    uint log;  // The length of the longest code; 0 if the weights make no tree.
    uint last_weight;
};

// `total` is the sum of 2^(weight - 1) over the stated symbols. Without a weight of 1 among them, no code
// would have the longest length.
FN TreeTop complete_tree(uint total, bool has_weight_one) {
    TreeTop top = {0, 0};
    if (total == 0 || total >= 1u << MAX_CODE_BITS) return top;
    uint log = floor_log2(total) + 1;
    uint rest = (1u << log) - total;
    top.last_weight = floor_log2(rest) + 1;
    if ((rest & (rest - 1)) == 0 && has_weight_one) top.log = log;
    return top;
}

// Reads a tree description, which read_sections() has found to lie inside its block, ready for
// fill_huffman_table(). Returns the length of the longest code; 0 if the description is corrupt.
FN uint read_huffman_tree(Workspace space, SymbolList sorted, Address description) {
    uint stated = read_weights(space, description);
    uint total = 0;
    uint seen = 0;
    for (uint symbol = 0; symbol < stated; ++symbol) {
        uint share = (1u << halfword(space, WEIGHTS + symbol)) / 2;
        total += share;
        seen |= share;
    }
    TreeTop top = complete_tree(total, (seen & 1) != 0);
    if (top.log == 0) return 0;
    set_halfword(space, WEIGHTS + stated, top.last_weight);
    sort_symbols(space, sorted, stated + 1);
    return top.log;
}

#endif
