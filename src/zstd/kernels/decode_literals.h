// Decodes Huffman and RLE literals. Four lanes take a block: one reads its tree, all four fill its table, and
// each decodes one of its bitstreams.
//
// In: the literal queue. Out: each block's literals, in its share of the pool.
#include "dialect/group.h"
#include "zstd/kernels/common/queues.h"
#include "zstd/kernels/common/table_sources.h"

// A block's workspace is HUFFMAN_HALFWORDS and one more. It is padded to an odd number of words, so that the
// same place in different blocks' workspaces is in different banks.
const uint BLOCK_HALFWORDS = 654;
TUNED(LITERAL_BLOCKS, TUNING(literal_blocks));
TUNED(WORKSPACE_HALFWORDS, LITERAL_BLOCKS* BLOCK_HALFWORDS);
TUNED_ASSERT(4 * LITERAL_BLOCKS <= ENTROPY_THREADS);

#include "zstd/kernels/common/shared_workspace.h"
#include "zstd/kernels/common/staged_bits.h"

// The SymbolList of format/huffman_tree.h. It is needed only until the tables are full, and nothing is staged
// until then, so it borrows that memory. Four symbols share a word.
const uint LIST_WORDS = 256 / 4 + 1;  // An odd number, for the banks again.
TUNED_ASSERT(LITERAL_BLOCKS* LIST_WORDS <= 4 * STAGED_VECTORS * STAGING_LANES);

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

const uint LOG_AT =
    HUFFMAN_HALFWORDS;  // Here the lane that reads the tree tells the others its longest code.
STATIC_ASSERT(LOG_AT < BLOCK_HALFWORDS);

// Literals are stored a vector at a time, and those before the first aligned address and after the last go
// singly. The last of a vector's four peeks comes after twelve literals.
const uint VECTOR_PEEK_BITS = 12 * MAX_CODE_BITS + 64;

FN void decode_singly(Workspace space, HuffmanTable table, INOUT(BitStream) bits, Address target,
                      uint count) {
    if (count == 0 || bits_left(bits) < 0) return;
    stage_bits(bits);
    for (uint i = 0; i < count; ++i) store8(target + i, decode_literal(space, table, bits));
}

// False unless the literals use up the bitstream exactly.
FN bool decode_stream(Workspace space, HuffmanTable table, LiteralStream stream, Address literals) {
    BitStream bits = open_bits(stream.address, stream.size, thread_index());
    Address target = literals + stream.first;
    uint done = min((0 - uint(target)) % 16, stream.count);
    decode_singly(space, table, bits, target, done);

    uint vectors_end = stream.count - (stream.count - done) % 16;
    while (done < vectors_end && bits_left(bits) >= 0) {
        stage_bits(bits);
        do {
            uvec4 vector;
            vector.x = decode_four_literals(space, table, bits);
            vector.y = decode_four_literals(space, table, bits);
            vector.z = decode_four_literals(space, table, bits);
            vector.w = decode_four_literals(space, table, bits);
            store128(target + done, vector);
            done += 16;
        } while (done < vectors_end && can_peek(bits, VECTOR_PEEK_BITS));
    }

    decode_singly(space, table, bits, target + vectors_end, stream.count - vectors_end);
    return bits_left(bits) == 0;
}

// Each of the four lanes stores every fourth vector. The last may pass `count`, into the share's padding.
FN void repeat_literal(uint value, Address literals, uint count, uint part) {
    uint word = value * 0x01010101u;
    uvec4 vector = {word, word, word, word};
    for (uint at = 16 * part; at < count; at += 4 * 16) store128(literals + at, vector);
}

// `part` is which of the block's four lanes this is.
FN void decode_part(DecodeArgs args, uint block, Workspace space, bool has_tree, HuffmanTable table,
                    uint part) {
    Address content = args.blocks.at[block].content;
    Sections sections = args.blocks.at[block].sections;
    Address literals = pool_share(args, block) + record_bytes(sections);
    if (sections.literals_type == LITERALS_RLE) {
        repeat_literal(load8(content + sections.literals_at), literals, sections.literal_count, part);
    } else if (part < sections.streams) {
        LiteralStream stream = find_literal_stream(content + sections.literal_streams_at,
                                                   sections.literals_end - sections.literal_streams_at,
                                                   sections.streams, sections.literal_count, part);
        bool valid = has_tree;
        if (valid) valid = decode_stream(space, table, stream, literals);
        if (!valid) fail_item(args, FAILED_ENTROPY, block);
    }
}

// Returns the length of the longest code; 0 for RLE literals or a corrupt tree.
FN uint read_tree(DecodeArgs args, uint block, Workspace space, SymbolList sorted) {
    if (args.blocks.at[block].sections.literals_type == LITERALS_RLE) return 0;
    return read_huffman_tree(space, sorted, find_table(args, block, HUFFMAN_TABLE).address);
}

KERNEL(decode_literals, DecodeArgs, ENTROPY_THREADS) {
    uint block_in_group = thread_index() / 4;
    uint part = thread_index() % 4;
    Workspace space = {block_in_group * BLOCK_HALFWORDS};
    SymbolList sorted = {block_in_group * LIST_WORDS};
    for (;;) {
        uint first =
            group_broadcast(thread_index() == 0 ? take_places(args, LITERAL_QUEUE, LITERAL_BLOCKS) : 0);
        if (first >= queue_length(args, LITERAL_QUEUE)) break;

        bool idle = STAGING_LANES < ENTROPY_THREADS && block_in_group >= LITERAL_BLOCKS;
        uint block = idle ? NONE : queued_block(args, LITERAL_QUEUE, first + block_in_group);
        if (block != NONE && part == 0) set_halfword(space, LOG_AT, read_tree(args, block, space, sorted));
        group_sync_shared();
        uint log = block == NONE ? 0 : halfword(space, LOG_AT);
        HuffmanTable table = fill_huffman_table(space, sorted, log, part, 4);
        group_sync_shared();
        // Adding the workspace's start to the table's origins now saves an addition in every look-up.
        Workspace whole_workspace = {0};
        HuffmanTable placed = {space.first + table.first_origin, space.first + table.second_origin,
                               space.first + table.third_origin};
        if (block != NONE) decode_part(args, block, whole_workspace, log != 0, placed, part);
    }
}
