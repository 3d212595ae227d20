// Admits the items whose literals and sequences fit the pool, and finds the block that each repeated Huffman
// or FSE table comes from. A wave takes an item, and a lane a block.
//
// In: sections, and `pool_before`, scanned. Out: each block's `table_source`.
#include "zstd/kernels/common/stage.h"

// `source` is the item's latest block, up to this one, that defines the table. If that is in an earlier
// frame, or there is none, the table must come from the frame's preset.
FN void set_table_source(DecodeArgs args, uint block, uint frame, uint table, uint source) {
    if (source < frame) source = NONE;
    args.blocks.at[block].table_source[table] = source;
    if (source != NONE) return;
    if (preset_table(args.frames.at[frame].preset, table).mode == MODE_REPEAT)
        fail_item(args, FAILED_SECTIONS, block);
}

FN void trace_item(DecodeArgs args, uint first, uint end) {
    uint latest[ENTROPY_TABLES] = {NONE, NONE, NONE, NONE};
    for (uint base = first; base < end; base += WAVE_SIZE) {
        // Lanes past the item's end repeat its last block, since all must take part in the collectives.
        uint block = min(base + lane_index(), end - 1);
        bool own = block == base + lane_index();
        Sections sections = args.blocks.at[block].sections;
        uint frame = args.blocks.at[block].frame;
        UNROLL
        for (uint table = 0; table < ENTROPY_TABLES; ++table) {
            uint source = wave_spread(block, defines_table(sections, table), latest[table]);
            latest[table] = wave_read_last(source);
            if (own && uses_table(sections, table)) {
                set_table_source(args, block, frame, table, source);
            }
        }
    }
}

KERNEL(trace_tables, DecodeArgs, DECODE_THREADS) {
    for (uint item = grid_wave(); item < item_count(args); item += grid_waves()) {
        uint blocks = args.states.at[item].block_count;
        if (blocks == 0 || args.blocks_before.at[item + 1] > args.max_blocks) continue;
        uint first = first_block(args, item);
        if (args.pool_before.at[first + blocks] <= args.pool_bytes) {
            trace_item(args, first, first + blocks);
        } else if (lane_index() == 0) {
            fail_item(args, FAILED_ADMISSION, first);
        }
    }
}
