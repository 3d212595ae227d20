// Huffman-coded literals: the decoding table, and reading literals with it (RFC 8878, 4.2).
//
// The includer defines:
//   Workspace and its functions                   see workspace.h
//   void set_halfword_among_lanes(...)            like set_halfword(), while other lanes set those beside it
//   SymbolList and its functions                  see huffman_tree.h
//   BitStream                                     a cursor in a bitstream
//   uint peek32(BitStream, uint word)             the 32 bits from `word` words on, the first at the top
//   void skip_bits(INOUT(BitStream), uint count)  moves on. Past the bitstream's start a peek may give any
//                                                 bits, but must be safe.
#ifndef ZLANE_ZSTD_FORMAT_HUFFMAN_H
#define ZLANE_ZSTD_FORMAT_HUFFMAN_H

#include "zstd/format/huffman_tree.h"

// An entry is `symbol << 8 | code length`. A plain table has one for each value of the next 11 bits, and a
// short code fills many. Shared memory limits how many blocks are decoded at once, so this one is in three
// tiers instead, and is under a third of the size. Longer codes are lower numbers, and so come first.
//
//     tier   code lengths   looked up by   entries for a symbol
//     0      11, 10         11 bits        1, 2
//     1      9, 8           9 bits         1, 2
//     2      7 to 1         7 bits         1 to 64
const uint TIER_BITS = 2;
const uint HUFFMAN_ENTRIES = 2 * 256 + (1u << (MAX_CODE_BITS - 2 * TIER_BITS));

// In the workspace, the table follows the tree.
const uint HUFFMAN_HALFWORDS = TREE_HALFWORDS + HUFFMAN_ENTRIES;
STATIC_ASSERT(HUFFMAN_HALFWORDS >= WEIGHT_PROBABILITIES + WEIGHT_VALUES);

const uint ENTRIES_IN_FLIGHT = 8;  // The fill issues this many loads before its stores.

// For each tier, what to add to the bits that it is looked up by, to get the entry's place in the workspace.
struct HuffmanTable {
    uint first_origin;
    uint second_origin;
    uint third_origin;
};

// Fills the table from what read_huffman_tree() has left. Several `lanes` may share the work: each calls this
// with its own `lane`, fills every `lanes`-th entry of each code length, and gets the same result.
FN HuffmanTable fill_huffman_table(Workspace space, SymbolList sorted, uint log, uint lane, uint lanes) {
    // A tier that has no longer codes before it starts where the table does.
    HuffmanTable table = {TREE_HALFWORDS, TREE_HALFWORDS, TREE_HALFWORDS};
    uint next_entry = TREE_HALFWORDS;
    uint next_code = 0;  // Padded with zeros to 11 bits.
    for (uint weight = 1; weight <= log; ++weight) {
        uint length = log + 1 - weight;
        uint padding = MAX_CODE_BITS - length;
        uint tier = min(padding / TIER_BITS, 2u);
        uint copies_log = padding - tier * TIER_BITS;
        uint first_symbol = halfword(space, WEIGHT_ENDS + weight - 1);
        uint symbol_count = halfword(space, WEIGHT_ENDS + weight) - first_symbol;
        uint entries = symbol_count << copies_log;
        for (uint done = lane; done < entries; done += ENTRIES_IN_FLIGHT * lanes) {
            uint symbols[ENTRIES_IN_FLIGHT];
            UNROLL
            for (uint i = 0; i < ENTRIES_IN_FLIGHT; ++i) {
                symbols[i] =
                    listed_symbol(sorted, first_symbol + (min(done + i * lanes, entries - 1) >> copies_log));
            }
            UNROLL
            for (uint i = 0; i < ENTRIES_IN_FLIGHT; ++i) {
                if (done + i * lanes < entries)
                    set_halfword_among_lanes(space, next_entry + done + i * lanes, symbols[i] << 8 | length);
            }
        }
        next_entry += entries;
        next_code += symbol_count << padding;
        // Each later tier starts at this entry and this code, unless more symbols come before it.
        if (tier < 1) table.second_origin = next_entry - (next_code >> TIER_BITS);
        if (tier < 2) table.third_origin = next_entry - (next_code >> 2 * TIER_BITS);
    }
    return table;
}

// The entry for the code at the top of `bits`, found without asking which tier has it.
//
// Plot each tier's formula for the place against the 11 bits. They are lines of slope 1, 1/4 and 1/16, and
// each meets the next where its tier ends. Before such a meeting the steeper line is lower, and after it the
// flatter one is. So the right formula is always the one that gives the lowest place. Rounding down does no
// harm, since in a complete code the tiers end at multiples of 4 and of 16.
//
// The result is sign-extended, for the sake of dialect/workarounds/nvidia.glsl. Use only its low 16 bits.
FN uint huffman_entry(Workspace space, HuffmanTable table, uint bits) {
    uint first = table.first_origin + (bits >> (32 - MAX_CODE_BITS));
    uint second = table.second_origin + (bits >> (32 - MAX_CODE_BITS + TIER_BITS));
    uint third = table.third_origin + (bits >> (32 - MAX_CODE_BITS + 2 * TIER_BITS));
    return uint(int(i16(halfword(space, min(min(first, second), third)))));
}

FN uint decode_literal(Workspace space, HuffmanTable table, INOUT(BitStream) bits) {
    uint entry = huffman_entry(space, table, peek32(bits, 0));
    skip_bits(bits, entry & 255);
    return entry >> 8 & 255;
}

// Four literals from one peek, as a little-endian word.
//
// `upcoming` has at least the next MAX_CODE_BITS at its top, before the call and after it. So the first
// look-up need not wait for the peek, which in turn has to wait for the last look-up of the call before.
FN uint decode_four_literals(Workspace space, HuffmanTable table, INOUT(BitStream) bits,
                             INOUT(uint) upcoming) {
    uint high = peek32(bits, 0);
    uint low = peek32(bits, 1);
    uint entries[4];
    UNROLL
    for (uint i = 0; i < 4; ++i) {
        entries[i] = huffman_entry(space, table, i == 0 ? upcoming : high);
        // A funnel shift takes its count modulo 32, which leaves the entry's length.
        high = funnel_left(high, low, entries[i]);
        low = funnel_left(low, 0, entries[i]);
    }
    upcoming = high;
    skip_bits(bits, (entries[0] + entries[1] + entries[2] + entries[3]) & 255);
    return (entries[0] >> 8 & 255) | (entries[1] & 0xFF00) | (entries[2] & 0xFF00) << 8 |
           entries[3] >> 8 << 24;
}

#endif
