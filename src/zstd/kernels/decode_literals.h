// Decodes Huffman and RLE literals. Four lanes take a block: they share its table, and decode a stream each.
//
// In: the literal queue. Out: each block's literals, in its share of the pool.
#include "dialect/group.h"
#include "zstd/kernels/common/queues.h"
#include "zstd/kernels/common/table_sources.h"

const uint STAGED_VECTORS = 8;
// HUFFMAN_CELLS and one more, padded to an odd number of words to spread over the banks.
const uint CELLS_PER_BLOCK = 654;
TUNED(LITERAL_BLOCKS, TUNING(literal_blocks));
TUNED(STAGING_LANES, 4 * LITERAL_BLOCKS);
TUNED(WORKSPACE_CELLS, LITERAL_BLOCKS* CELLS_PER_BLOCK);
TUNED_ASSERT(STAGING_LANES <= ENTROPY_THREADS);

#include "zstd/kernels/common/shared_workspace.h"
#include "zstd/kernels/common/staged_bits.h"

// Until the tables are full nothing is staged, and that memory holds the lists, four symbols a word.
const uint LIST_WORDS = 256 / 4 + 1;  // Odd too.
TUNED_ASSERT(LITERAL_BLOCKS* LIST_WORDS <= 4 * STAGED_VECTORS * STAGING_LANES);

struct SymbolList {
    uint first;
};

FN void clear_symbols(SymbolList list) {
    for (uint word = 0; word < LIST_WORDS; ++word) staged_words[list.first + word] = 0;
}
// Unlike a load and a store, the lane does not wait for an atomic.
FN void put_symbol(SymbolList list, uint place, uint symbol) {
    atomic_add(staged_words[list.first + place / 4], symbol << place % 4 * 8);
}
FN uint listed_symbol(SymbolList list, uint place) {
    return staged_words[list.first + place / 4] >> place % 4 * 8 & 255;
}

#include "zstd/format/huffman.h"

const uint LOG_CELL = HUFFMAN_CELLS;  // For the lane that reads the tree to tell the others.
STATIC_ASSERT(LOG_CELL < CELLS_PER_BLOCK);

// Literals are stored 16 at a time, at aligned addresses. Those before and after go one by one.
const uint VECTOR_PEEK_BITS = 12 * MAX_CODE_BITS + 64;

FN void decode_singly(Workspace space, HuffmanTable table, INOUT(BitStream) bits, Address target,
                      uint count) {
    if (count == 0 || bits_left(bits) < 0) return;
    stage_bits(bits);
    for (uint i = 0; i < count; ++i) store8(target + i, decode_literal(space, table, bits));
}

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

// The pool's shares are padded to whole vectors.
FN void repeat_literal(uint value, Address literals, uint count, uint part) {
    uint word = value * 0x01010101u;
    uvec4 vector = {word, word, word, word};
    for (uint at = 16 * part; at < count; at += 4 * 16) store128(literals + at, vector);
}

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
        if (!valid) fail(args, FAILED_ENTROPY, block);
    }
}

FN uint read_tree(DecodeArgs args, uint block, Workspace space, SymbolList sorted) {
    if (args.blocks.at[block].sections.literals_type == LITERALS_RLE) return 0;
    return read_huffman_tree(space, sorted, find_table(args, block, HUFFMAN_TABLE).address);
}

KERNEL(decode_literals, DecodeArgs, ENTROPY_THREADS) {
    uint slot = thread_index() / 4;
    uint part = thread_index() % 4;
    Workspace space = {slot * CELLS_PER_BLOCK};
    SymbolList sorted = {slot * LIST_WORDS};
    for (;;) {
        uint first =
            group_broadcast(thread_index() == 0 ? take_places(args, LITERAL_QUEUE, LITERAL_BLOCKS) : 0);
        if (first >= queue_length(args, LITERAL_QUEUE)) break;

        bool idle = STAGING_LANES < ENTROPY_THREADS && slot >= LITERAL_BLOCKS;
        uint block = idle ? NONE : queued_block(args, LITERAL_QUEUE, first + slot);
        if (block != NONE && part == 0) set_cell(space, LOG_CELL, read_tree(args, block, space, sorted));
        group_sync_shared();
        uint log = block == NONE ? 0 : cell(space, LOG_CELL);
        HuffmanTable table = fill_huffman_table(space, sorted, log, part, 4);
        group_sync_shared();
        // With cells numbered across the group, each look-up saves an addition.
        Workspace all_cells = {0};
        HuffmanTable placed = {space.first + table.first_origin, space.first + table.second_origin,
                               space.first + table.third_origin};
        if (block != NONE) decode_part(args, block, all_cells, log != 0, placed, part);
    }
}
