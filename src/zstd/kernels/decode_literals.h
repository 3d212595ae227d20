// Decodes Huffman and RLE literals. Four lanes take a block: one reads its tree, all four fill its table, and
// each decodes one of its bitstreams.
//
// In: the literal queue, but for the blocks that decode_long_literals takes.
// Out: each block's literals, in its share of the pool.
#include "dialect/group.h"
#include "zstd/kernels/common/batch.h"

TUNED(GROUP_BLOCKS, TUNING(literal_blocks));
TUNED(STAGING_LANES, 4 * GROUP_BLOCKS);
TUNED_ASSERT(STAGING_LANES <= ENTROPY_THREADS);

#include "zstd/kernels/common/literal_streams.h"

// Each of the four lanes stores every fourth vector. The last may pass `count`, into the share's padding.
FN void repeat_literal(uint value, Address literals, uint count, uint quarter) {
    uint word = value * 0x01010101u;
    uvec4 vector = {word, word, word, word};
    for (uint at = 16 * quarter; at < count; at += 4 * 16) store128(literals + at, vector);
}

// `quarter` is which of the block's four lanes this is.
FN void decode_quarter(DecodeArgs args, uint block, Workspace space, bool has_tree, HuffmanTable table,
                       uint quarter) {
    Address content = args.blocks.at[block].content;
    Sections sections = args.blocks.at[block].sections;
    Address literals = pool_share(args, block) + record_bytes(sections);
    if (sections.literals_type == LITERALS_RLE) {
        repeat_literal(load8(content + sections.literals_at), literals, sections.literal_count, quarter);
    } else if (quarter < sections.streams) {
        LiteralStream stream = stream_of(content, sections, quarter);
        bool valid = has_tree;
        if (valid) {
            BitStream bits = open_bits(stream.address, stream.size, thread_index());
            valid = store_literals(space, table, bits, literals + stream.first, stream.count) == 0;
        }
        if (!valid) fail_item(args, FAILED_ENTROPY, block);
    }
}

KERNEL(decode_literals, DecodeArgs, ENTROPY_THREADS) {
    launch_next_early();
    uint block_in_group = thread_index() / 4;
    uint quarter = thread_index() % 4;
    Workspace space = {block_in_group * BLOCK_HALFWORDS};
    SymbolList sorted = {block_in_group * LIST_WORDS};
    for (;;) {
        uint first =
            group_broadcast(thread_index() == 0 ? take_places(args, LITERAL_QUEUE, GROUP_BLOCKS) : 0);
        if (first >= queue_length(args, LITERAL_QUEUE)) break;

        bool idle = STAGING_LANES < ENTROPY_THREADS && block_in_group >= GROUP_BLOCKS;
        uint block = idle ? NONE : queued_block(args, LITERAL_QUEUE, first + block_in_group);
        if (block != NONE && has_long_literals(args, block)) block = NONE;
        if (block != NONE && quarter == 0) set_halfword(space, LOG_AT, read_tree(args, block, space, sorted));
        group_sync_shared();
        uint log = block == NONE ? 0 : halfword(space, LOG_AT);
        HuffmanTable table = fill_huffman_table(space, sorted, log, quarter, 4);
        group_sync_shared();
        // Adding the workspace's start to the table's origins now saves an addition in every look-up.
        Workspace whole_workspace = {0};
        HuffmanTable placed = {space.first + table.first_origin, space.first + table.second_origin,
                               space.first + table.third_origin};
        if (block != NONE) decode_quarter(args, block, whole_workspace, log != 0, placed, quarter);
    }
}
