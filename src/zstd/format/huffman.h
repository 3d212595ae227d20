// Huffman-coded literals: the tree description, the decoding table and the streams (RFC 8878, 4.2).
//
// Besides a Workspace (see fse.h), the includer defines BitStream, a backward stream, with:
//   uint peek32(BitStream, uint word)    32 bits, starting that many words on, the first of them at the top
//   u64 peek64(BitStream)                57 bits at least, likewise
//   void skip_bits(INOUT(BitStream), uint count)
//   int bits_left(BitStream)             negative once more was skipped than the stream held
// Bits beyond the stream's start may have any value, but peeking at them must be safe.
#ifndef ZLANE_ZSTD_FORMAT_HUFFMAN_H
#define ZLANE_ZSTD_FORMAT_HUFFMAN_H

#include "zstd/format/fse.h"

const uint MAX_CODE_BITS = 11;
const uint WEIGHT_VALUES = MAX_CODE_BITS + 1;
const uint MAX_WEIGHT_LOG = 6;
const uint JUMP_TABLE_BYTES = 6;

// The table has entries of `symbol << 8 | code length`, longest codes first, in three tiers. Codes of 10 and
// 11 bits are looked up by 11 bits, those of 8 and 9 by 9, and the rest by 7. So a symbol in the first two
// tiers has at most two entries, and the table is under a third of a plain one.
const uint TIER_BITS = 2;
const uint HUFFMAN_ENTRIES = 2 * 256 + (1u << (MAX_CODE_BITS - 2 * TIER_BITS));

// The workspace. It starts with the table.
const uint SORTED_SYMBOLS = HUFFMAN_ENTRIES;    // By weight, then by value.
const uint WEIGHT_ENDS = SORTED_SYMBOLS + 256;  // For each weight, where its sorted symbols end.
const uint HUFFMAN_CELLS = WEIGHT_ENDS + WEIGHT_VALUES;
// Until the table is filled, its cells hold these.
const uint WEIGHTS = 0;
const uint WEIGHT_TABLE = WEIGHTS + 256;
const uint WEIGHT_PROBABILITIES = WEIGHT_TABLE + (1u << MAX_WEIGHT_LOG);

// Takes `count` bits of a short backward stream, and returns them at the top of a word.
FN uint take_weight_bits(u64 address, uint size, INOUT(int) left, uint count) {
    left -= int(count);
    return left < 0 ? 0 : funnel_right(bits_at(address, size, uint(left)), 0, count);
}

// Two interleaved FSE states, until one of them runs out of bits.
// Returns the number of weights; 0 if corrupt.
FN uint read_compressed_weights(Workspace space, u64 address, uint size) {
    Alphabet alphabet = {WEIGHT_VALUES, MAX_WEIGHT_LOG};
    Distribution reader = open_distribution(address, size, alphabet);
    store_probabilities(space, WEIGHT_PROBABILITIES, reader);
    uint skipped = distribution_bytes(reader);
    if (skipped == 0) return 0;
    FseTable table = build_fse_table(space, WEIGHT_TABLE, reader.log, WEIGHT_PROBABILITIES, WEIGHT_VALUES);

    address += skipped;
    size -= skipped;
    int left = backward_stream_bits(address, size);
    uint state = fse_first_state(table, take_weight_bits(address, size, left, table.log));
    uint other = fse_first_state(table, take_weight_bits(address, size, left, table.log));
    if (left < 0) return 0;
    for (uint count = 0; count + 2 <= 255; ++count) {
        uint entry = fse_entry(space, table, state);
        set_cell(space, WEIGHTS + count, fse_symbol(entry));
        uint step_bits = fse_step_bits(table, entry);
        state = other;
        other = fse_next_state(entry, take_weight_bits(address, size, left, step_bits), step_bits);
        if (left < 0) {
            set_cell(space, WEIGHTS + count + 1, fse_symbol(fse_entry(space, table, state)));
            return count + 2;
        }
    }
    return 0;
}

FN uint read_weights(Workspace space, u64 description) {
    uint header = load8(description);
    if (header < 128) return read_compressed_weights(space, description + 1, header);
    uint count = header - 127;
    for (uint symbol = 0; symbol < count; ++symbol) {
        uint pair = load8(description + 1 + symbol / 2);
        set_cell(space, WEIGHTS + symbol, symbol % 2 == 0 ? pair >> 4 : pair & 15);
    }
    return count;
}

// A counting sort. On entry WEIGHT_ENDS holds the number of symbols of each weight.
FN void sort_symbols(Workspace space, uint symbols) {
    uint start = 0;
    for (uint weight = 0; weight < WEIGHT_VALUES; ++weight) {
        uint count = cell(space, WEIGHT_ENDS + weight);
        set_cell(space, WEIGHT_ENDS + weight, start);
        start += count;
    }
    for (uint symbol = 0; symbol < symbols; ++symbol) {
        uint counter = WEIGHT_ENDS + cell(space, WEIGHTS + symbol);
        uint place = cell(space, counter);
        set_cell(space, counter, place + 1);
        set_cell(space, SORTED_SYMBOLS + place, symbol);
    }
}

FN void count_weight(Workspace space, uint weight) {
    set_cell(space, WEIGHT_ENDS + weight, cell(space, WEIGHT_ENDS + weight) + 1);
}

// Reads a tree description, which read_sections() has found to lie inside its block, ready for
// fill_huffman_table(). Returns the length of the longest code; 0 if the description is corrupt.
FN uint read_huffman_tree(Workspace space, u64 description) {
    uint stated = read_weights(space, description);
    for (uint weight = 0; weight < WEIGHT_VALUES; ++weight) set_cell(space, WEIGHT_ENDS + weight, 0);
    uint total = 0;
    for (uint symbol = 0; symbol < stated; ++symbol) {
        uint weight = cell(space, WEIGHTS + symbol);
        if (weight >= WEIGHT_VALUES) return 0;
        count_weight(space, weight);
        total += (1u << weight) / 2;
    }
    if (total == 0) return 0;

    // The last symbol's weight is not stated: it completes a power of two.
    uint log = floor_log2(total) + 1;
    uint rest = (1u << log) - total;
    if (log > MAX_CODE_BITS || (rest & (rest - 1)) != 0) return 0;
    set_cell(space, WEIGHTS + stated, floor_log2(rest) + 1);
    count_weight(space, floor_log2(rest) + 1);
    if (cell(space, WEIGHT_ENDS + 1) == 0) return 0;  // No code would have the longest length.
    sort_symbols(space, stated + 1);
    return log;
}

// Loads cannot pass stores to the same workspace, so the fill makes several loads first.
const uint ENTRIES_IN_FLIGHT = 8;

// What to add to the bits that the second and the third tier are looked up by.
struct HuffmanTable {
    uint second_origin;
    uint third_origin;
};

// Fills one of `parts` interleaved parts of the table.
FN HuffmanTable fill_huffman_table(Workspace space, uint log, uint part, uint parts) {
    HuffmanTable table = {0, 0};
    uint first_entry = 0;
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
                symbols[i] = cell(space, SORTED_SYMBOLS + first_symbol +
                                             (min(done + i * parts, entries - 1) >> copies_log));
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
FN uint huffman_entry(Workspace space, HuffmanTable table, uint bits) {
    uint first = bits >> (32 - MAX_CODE_BITS);
    uint second = table.second_origin + (bits >> (32 - MAX_CODE_BITS + TIER_BITS));
    uint third = table.third_origin + (bits >> (32 - MAX_CODE_BITS + 2 * TIER_BITS));
    return cell(space, min(min(first, second), third));
}

struct LiteralStream {
    u64 address;
    uint size;   // 0 if the jump table is corrupt.
    uint first;  // The literals that it holds.
    uint count;
};

// Stream `index` of the 1 or 4 `streams` that, with their jump table, take `size` bytes at `address`.
FN LiteralStream find_literal_stream(u64 address, uint size, uint streams, uint literal_count, uint index) {
    LiteralStream stream = {address, size, 0, literal_count};
    if (streams == 1) return stream;
    stream.size = 0;
    if (size < JUMP_TABLE_BYTES) return stream;

    uint start = JUMP_TABLE_BYTES;
    for (uint earlier = 0; earlier < index; ++earlier) start += read_le(address + u64(2 * earlier), 2);
    uint end = index == 3 ? size : start + read_le(address + u64(2 * index), 2);
    if (start >= end || end > size) return stream;
    uint quarter = (literal_count + 3) / 4;
    stream.address = address + start;
    stream.size = end - start;
    stream.first = index * quarter;
    stream.count = index == 3 ? literal_count - stream.first : quarter;
    return stream;
}

FN uint decode_literal(Workspace space, HuffmanTable table, INOUT(BitStream) bits) {
    uint entry = huffman_entry(space, table, peek32(bits, 0));
    skip_bits(bits, entry & 255);
    return entry >> 8;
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
