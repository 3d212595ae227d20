// The layout of a compressed block: its literals and sequences headers (RFC 8878, 3.1.1.3.1.1
// and 3.1.1.3.2.1).
#ifndef ZLANE_ZSTD_FORMAT_SECTIONS_H
#define ZLANE_ZSTD_FORMAT_SECTIONS_H

#include "zstd/format/distribution.h"
#include "zstd/format/frames.h"

const uint LITERALS_RAW = 0;
const uint LITERALS_RLE = 1;
const uint LITERALS_HUFFMAN = 2;
const uint LITERALS_TREELESS = 3;

// A block's entropy tables: the three for sequences, in the order of their descriptions, and the literals'.
const uint LITERAL_LENGTH_TABLE = 0;
const uint OFFSET_TABLE = 1;
const uint MATCH_LENGTH_TABLE = 2;
const uint SEQUENCE_TABLES = 3;
const uint HUFFMAN_TABLE = 3;
const uint ENTROPY_TABLES = 4;

const uint MODE_PREDEFINED = 0;
const uint MODE_RLE = 1;
const uint MODE_FSE = 2;
const uint MODE_REPEAT = 3;

const uint MIN_MATCH = 3;
const uint MIN_LITERALS_FOR_FOUR_STREAMS = 6;

// Where the parts of a compressed block lie, in bytes from the start of its content:
//
//     | header | tree      | streams            | count, modes | 3 tables   | bitstream    |
//              literals_at literal_streams_at   literals_end   table_at[]   bitstream_at
struct Sections {
    uint literals_type;
    uint literal_count;
    uint streams;  // 1 or 4 if the literals are Huffman-coded, else 0.
    uint literals_at;
    uint literal_streams_at;  // After the tree description, if there is one.
    uint literals_end;
    uint sequence_count;
    uint modes;  // The byte of Symbol_Compression_Modes.
    uint table_at[SEQUENCE_TABLES];
    uint bitstream_at;
};

FN Alphabet sequence_alphabet(uint table) {
    Alphabet alphabet = {table == LITERAL_LENGTH_TABLE ? 36u
                         : table == OFFSET_TABLE       ? 32u
                                                       : 53u,
                         table == OFFSET_TABLE ? 8u : 9u};
    return alphabet;
}

FN uint predefined_log(uint table) { return table == OFFSET_TABLE ? 5 : 6; }

FN uint table_mode(uint modes, uint table) { return modes >> (6 - 2 * table) & 3; }

FN bool uses_table(Sections sections, uint table) {
    return table == HUFFMAN_TABLE ? sections.literals_type >= LITERALS_HUFFMAN : sections.sequence_count != 0;
}

// A table that a block uses and does not define is that of the frame's last block that did.
FN bool defines_table(Sections sections, uint table) {
    if (table == HUFFMAN_TABLE) return sections.literals_type == LITERALS_HUFFMAN;
    return sections.sequence_count != 0 && table_mode(sections.modes, table) != MODE_REPEAT;
}

// Where a table is described. A Huffman tree counts as MODE_FSE.
struct TableSource {
    Address address;
    uint size;  // What may be read there.
    uint mode;
};

// The Accuracy_Log of a sequence table whose mode is not MODE_REPEAT.
FN uint table_log(TableSource source, uint table) {
    if (source.mode == MODE_FSE) return distribution_log(load8(source.address));
    return source.mode == MODE_RLE ? 0 : predefined_log(table);
}

// The source of a table that this block defines.
FN TableSource block_table(Address content, uint size, Sections sections, uint table) {
    uint at = table == HUFFMAN_TABLE ? sections.literals_at : sections.table_at[table % SEQUENCE_TABLES];
    TableSource source = {content + at, size - at,
                          table == HUFFMAN_TABLE ? MODE_FSE : table_mode(sections.modes, table)};
    return source;
}

// Later stages treat a raw or RLE block as one with only literals. BLOCK_RAW and BLOCK_RLE have the numbers
// of LITERALS_RAW and LITERALS_RLE.
FN Sections plain_sections(uint block_type, uint block_size) {
    Sections sections = {block_type, block_size, 0, 0, 0, 0, 0, 0, {0, 0, 0}, 0};
    return sections;
}

// From its first byte: below 128, the size of FSE-coded weights; else 127 plus a number of 4-bit ones.
FN uint tree_description_bytes(uint header) { return 1 + (header < 128 ? header : (header - 126) / 2); }

// False if the block is corrupt.
FN bool read_literals_header(Address content, uint size, INOUT(Sections) sections) {
    u64 header = read_le64(content, min(size, 5u));
    uint size_format = uint(header) >> 2 & 3;
    sections.literals_type = uint(header) & 3;

    uint stored = 0;
    if (sections.literals_type < LITERALS_HUFFMAN) {
        sections.literals_at = size_format == 1 ? 2 : size_format == 3 ? 3 : 1;
        sections.literal_count = low_bits(uint(header), 8 * sections.literals_at) >> (3 + (size_format & 1));
        stored = sections.literals_type == LITERALS_RLE ? 1 : sections.literal_count;
    } else {
        sections.literals_at = 2 + max(size_format, 1u);
        uint width = 4 * sections.literals_at - 2;  // Each of the two sizes has 10, 14 or 18 bits.
        sections.literal_count = low_bits(uint(header >> 4), width);
        stored = low_bits(uint(header >> (4 + width)), width);
        sections.streams = size_format == 0 ? 1 : 4;
        if (sections.streams == 4 && sections.literal_count < MIN_LITERALS_FOR_FOUR_STREAMS) return false;
    }
    sections.literals_end = sections.literals_at + stored;
    if (sections.literals_end >= size) return false;  // The sequences header takes a byte at least.

    sections.literal_streams_at = sections.literals_at;
    if (sections.literals_type == LITERALS_HUFFMAN) {
        sections.literal_streams_at += tree_description_bytes(load8(content + sections.literals_at));
    }
    return sections.literal_streams_at <= sections.literals_end;
}

// Reads the number of sequences, and sets `bitstream_at` to what follows it.
FN bool read_sequence_count(Address content, uint size, INOUT(Sections) sections) {
    uint header = read_le(content + sections.literals_end, size - sections.literals_end);
    uint first = header & 255;
    uint bytes = first < 128 ? 1 : first < 255 ? 2 : 3;
    sections.sequence_count = bytes == 1   ? first
                              : bytes == 2 ? (first - 128) << 8 | (header >> 8 & 255)
                                           : (header >> 8 & 0xFFFF) + 0x7F00;
    sections.bitstream_at = sections.literals_end + bytes;
    return sections.sequence_count == 0 ? sections.bitstream_at == size : sections.bitstream_at < size;
}

// Reads just enough to know how many literals and sequences the block has. False if it is corrupt.
FN bool read_section_sizes(Address content, uint size, uint block_limit, INOUT(Sections) sections) {
    sections = plain_sections(0, 0);
    if (!read_literals_header(content, size, sections)) return false;
    if (!read_sequence_count(content, size, sections)) return false;
    return sections.literal_count + MIN_MATCH * sections.sequence_count <= block_limit;
}

// The most that a block with these sections can decode to.
FN uint block_bound(Sections sections, uint window) {
    return sections.sequence_count == 0 ? sections.literal_count : block_maximum(window);
}

// Checks the description of a sequence table at `at`, and steps over it.
FN bool skip_sequence_table(Address content, uint size, uint table, uint mode, INOUT(uint) at) {
    if (at >= size) return false;
    if (mode == MODE_RLE) return load8(content + at++) < sequence_alphabet(table).symbols;
    if (mode != MODE_FSE) return true;
    Distribution reader = open_distribution(content + at, size - at, sequence_alphabet(table));
    while (has_probability(reader)) next_probability(reader);
    at += distribution_bytes(reader);
    return distribution_bytes(reader) != 0;
}

// The whole layout. On success every offset lies inside the block, and its sequence tables are valid.
FN bool read_sections(Address content, uint size, uint block_limit, INOUT(Sections) sections) {
    if (!read_section_sizes(content, size, block_limit, sections)) return false;
    if (sections.sequence_count == 0) return true;

    sections.modes = load8(content + sections.bitstream_at);
    bool valid = (sections.modes & 3) == 0;  // Reserved.
    uint at = sections.bitstream_at + 1;
    UNROLL
    for (uint table = 0; table < SEQUENCE_TABLES; ++table) {
        sections.table_at[table] = at;
        if (valid) valid = skip_sequence_table(content, size, table, table_mode(sections.modes, table), at);
    }
    sections.bitstream_at = at;
    return valid && at < size;
}

struct Sequence {
    uint literal_length;
    uint match_length;
    uint offset;
};

const uint JUMP_TABLE_BYTES = 6;

struct LiteralStream {
    Address address;
    uint size;   // 0 if the jump table is corrupt.
    uint first;  // It holds `count` of the block's literals, from this one on.
    uint count;
};

// Stream `index` of the 1 or 4 `streams` that, with their jump table, take `size` bytes at `address`.
FN LiteralStream find_literal_stream(Address address, uint size, uint streams, uint literal_count,
                                     uint index) {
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

#endif
