// Decoding Huffman-coded literals with tables and bitstreams in shared memory, for both kernels that do so.
//
// The includer defines:
//   GROUP_BLOCKS   how many blocks a group decodes at a time
//   STAGING_LANES  see staged_bits.h
#ifndef ZLANE_ZSTD_KERNELS_COMMON_LITERAL_STREAMS_H
#define ZLANE_ZSTD_KERNELS_COMMON_LITERAL_STREAMS_H

#include "zstd/kernels/common/paired_stores.h"
#include "zstd/kernels/common/queues.h"
#include "zstd/kernels/common/table_sources.h"

// A block's workspace is HUFFMAN_HALFWORDS and one more. It is padded to an odd number of words, so that the
// same place in different blocks' workspaces is in different banks. The figure is written out because
// format/huffman.h can only be included later.
const uint BLOCK_HALFWORDS = 654;
TUNED(WORKSPACE_HALFWORDS, GROUP_BLOCKS* BLOCK_HALFWORDS);

#include "zstd/kernels/common/shared_workspace.h"
#include "zstd/kernels/common/staged_bits.h"

// The SymbolList of format/huffman_tree.h. It is needed only until the tables are full, and nothing is staged
// until then, so it borrows that memory. Four symbols share a word.
const uint LIST_WORDS = 256 / 4 + 1;  // An odd number, for the banks again.
TUNED_ASSERT(GROUP_BLOCKS* LIST_WORDS <= 4 * STAGED_VECTORS * STAGING_LANES);

struct SymbolList {
    uint first;
};

FN void clear_symbols(SymbolList list) {
    for (uint word = 0; word < LIST_WORDS; ++word) staged_words[list.first + word] = 0;
}
// No other lane writes here. It is an atomic because a lane need not wait for one, as it would for a load.
FN void put_symbol(SymbolList list, uint place, uint symbol) {
    atomic_add(staged_words[list.first + place / 4], symbol << place % 4 * 8);
}
FN uint listed_symbol(SymbolList list, uint place) {
    return staged_words[list.first + place / 4] >> place % 4 * 8 & 255;
}

#include "zstd/format/huffman.h"

// Here the lane that reads the tree tells the others its longest code.
const uint LOG_AT = HUFFMAN_HALFWORDS;
STATIC_ASSERT(LOG_AT < BLOCK_HALFWORDS);

// Returns the length of the longest code; 0 for RLE literals or a corrupt tree.
FN uint read_tree(DecodeArgs args, uint block, Workspace space, SymbolList sorted) {
    if (args.blocks.at[block].sections.literals_type == LITERALS_RLE) return 0;
    return read_huffman_tree(space, sorted, find_table(args, block, HUFFMAN_TABLE).address);
}

FN LiteralStream stream_of(Address content, Sections sections, uint index) {
    return find_literal_stream(content + sections.literal_streams_at,
                               sections.literals_end - sections.literal_streams_at, sections.streams,
                               sections.literal_count, index);
}

// Literals are stored a vector at a time, and those before the first aligned address and after the last go
// singly. The last of a vector's four peeks comes after twelve literals.
const uint VECTOR_PEEK_BITS = 12 * MAX_CODE_BITS + 64;

// A wave stages again only when all its lanes have stopped, so lanes with long codes would wait for those
// with short ones. Hence none takes more vectors from a staging than it holds of 8-bit codes.
const uint STAGING_YIELD = 7;

FN void decode_singly(Workspace space, HuffmanTable table, INOUT(BitStream) bits, Address target,
                      uint count) {
    if (count == 0 || bits_left(bits) < 0) return;
    stage_bits(bits);
    for (uint i = 0; i < count; ++i) store8(target + i, decode_literal(space, table, bits));
}

// Returns how many bits are left after `count` literals, which is negative if they ran out.
FN int store_literals(Workspace space, HuffmanTable table, BitStream bits, Address target, uint count) {
    uint done = min((0 - uint(target)) % 16, count);
    decode_singly(space, table, bits, target, done);

    uint vectors_end = count - (count - done) % 16;
    uvec4 held = {0, 0, 0, 0};
    while (done < vectors_end && bits_left(bits) >= 0) {
        stage_bits(bits);
        uint upcoming = peek32(bits, 0);
        uint end = min(done + 16 * STAGING_YIELD, vectors_end);
        do {
            uvec4 vector;
            vector.x = decode_four_literals(space, table, bits, upcoming);
            vector.y = decode_four_literals(space, table, bits, upcoming);
            vector.z = decode_four_literals(space, table, bits, upcoming);
            vector.w = decode_four_literals(space, table, bits, upcoming);
            store_paired(held, target + done, vector, done < 16, done + 16 == vectors_end);
            done += 16;
        } while (done < end && can_peek(bits, VECTOR_PEEK_BITS));
    }

    decode_singly(space, table, bits, target + vectors_end, count - vectors_end);
    return bits_left(bits);
}

#endif
