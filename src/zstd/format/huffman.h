// Huffman-coded literals: the decoding table and the streams (RFC 8878, 4.2).
//
// Besides a Workspace (see cells.h), the includer defines BitStream, a backward stream, with:
//   uint peek32(BitStream, uint word)    32 bits, starting that many words on, the first of them at the top
//   u64 peek64(BitStream)                57 bits at least, likewise
//   void skip_bits(INOUT(BitStream), uint count)
//   int bits_left(BitStream)             negative once more was skipped than the stream held
// Bits beyond the stream's start may have any value, but peeking at them must be safe.
#ifndef ZLANE_ZSTD_FORMAT_HUFFMAN_H
#define ZLANE_ZSTD_FORMAT_HUFFMAN_H

#include "zstd/format/huffman_tree.h"

// The table has entries of `symbol << 8 | code length`, longest codes first, in three tiers. Codes of 10 and
// 11 bits are looked up by 11 bits, those of 8 and 9 by 9, and the rest by 7. So a symbol in the first two
// tiers has at most two entries, and the table is under a third of a plain one.
const uint TIER_BITS = 2;
const uint HUFFMAN_ENTRIES = 2 * 256 + (1u << (MAX_CODE_BITS - 2 * TIER_BITS));

// In the workspace, the table follows the tree.
const uint HUFFMAN_CELLS = TREE_CELLS + HUFFMAN_ENTRIES;
STATIC_ASSERT(HUFFMAN_CELLS >= WEIGHT_PROBABILITIES + WEIGHT_VALUES);

const uint ENTRIES_IN_FLIGHT = 8;  // The fill makes so many loads before its stores.

// What to add to the bits that each tier is looked up by, to get a cell.
struct HuffmanTable {
    uint first_origin;
    uint second_origin;
    uint third_origin;
};

// Fills one of `parts` interleaved parts of the table.
FN HuffmanTable fill_huffman_table(Workspace space, SymbolList sorted, uint log, uint part, uint parts) {
    HuffmanTable table = {TREE_CELLS, TREE_CELLS, TREE_CELLS};
    uint first_entry = TREE_CELLS;
    uint first_code = 0;  // Padded to 11 bits.
    for (uint weight = 1; weight <= log; ++weight) {
        uint length = log + 1 - weight;
        uint padding = MAX_CODE_BITS - length;
        uint tier = min(padding / TIER_BITS, 2u);
        uint copies_log = padding - tier * TIER_BITS;
        uint first_symbol = cell(space, WEIGHT_ENDS + weight - 1);
        uint symbol_count = cell(space, WEIGHT_ENDS + weight) - first_symbol;
        uint entries = symbol_count << copies_log;
        for (uint done = part; done < entries; done += ENTRIES_IN_FLIGHT * parts) {
            uint symbols[ENTRIES_IN_FLIGHT];
            UNROLL
            for (uint i = 0; i < ENTRIES_IN_FLIGHT; ++i) {
                symbols[i] =
                    listed_symbol(sorted, first_symbol + (min(done + i * parts, entries - 1) >> copies_log));
            }
            UNROLL
            for (uint i = 0; i < ENTRIES_IN_FLIGHT; ++i) {
                if (done + i * parts < entries)
                    set_cell(space, first_entry + done + i * parts, symbols[i] << 8 | length);
            }
        }
        first_entry += entries;
        first_code += symbol_count << padding;
        if (tier < 1) table.second_origin = first_entry - (first_code >> TIER_BITS);
        if (tier < 2) table.third_origin = first_entry - (first_code >> 2 * TIER_BITS);
    }
    return table;
}

// Of the code at the top of `bits`. Each tier is less steep than the last, so the lowest place is right.
// Only the low 16 bits count: NVIDIA's Vulkan loads a cell with its sign, and would have to clear that.
FN uint huffman_entry(Workspace space, HuffmanTable table, uint bits) {
    uint first = table.first_origin + (bits >> (32 - MAX_CODE_BITS));
    uint second = table.second_origin + (bits >> (32 - MAX_CODE_BITS + TIER_BITS));
    uint third = table.third_origin + (bits >> (32 - MAX_CODE_BITS + 2 * TIER_BITS));
    return uint(int(i16(cell(space, min(min(first, second), third)))));
}

FN uint decode_literal(Workspace space, HuffmanTable table, INOUT(BitStream) bits) {
    uint entry = huffman_entry(space, table, peek32(bits, 0));
    skip_bits(bits, entry & 255);
    return entry >> 8 & 255;
}

// Four literals from one peek, as a little-endian word.
FN uint decode_four_literals(Workspace space, HuffmanTable table, INOUT(BitStream) bits) {
    u64 window = peek64(bits);
    uint literals = 0;
    uint lengths = 0;  // Whole entries are added: the lengths cannot carry into the symbols.
    UNROLL
    for (uint i = 0; i < 4; ++i) {
        uint entry = huffman_entry(space, table, uint(window >> 32));
        window <<= entry & 63;
        lengths += entry;
        literals = funnel_right(entry >> 8, literals, 8);
    }
    skip_bits(bits, lengths & 255);
    return literals;
}

#endif
