// Admits the items whose blocks fit, and walks their headers again to describe them. A lane takes an item.
//
// In: `blocks_before`, scanned. Out: `frames`, the header fields of `blocks`, and the number of blocks.
#include "zstd/kernels/common/stage.h"

FN void describe_frame(DecodeArgs args, Walk walk, uint first, uint blocks) {
    bool has_checksum = walk.frame.has_checksum;
    Frame frame = {0,
                   walk.frame.content_size,
                   find_preset(args.settings.at[0].presets, walk.frame.dictionary_id),
                   walk.frame.window,
                   blocks,
                   uint(walk.frame.has_content_size),
                   uint(has_checksum),
                   has_checksum ? stored_checksum(walk) : 0,
                   NONE};
    args.frames.at[first] = frame;
}

KERNEL(index_blocks, DecodeArgs, DECODE_THREADS) {
    uint items = item_count(args);
    for (uint item = grid_thread(); item < items; item += grid_threads()) {
        u64 end = args.blocks_before.at[item + 1];
        if (end > args.max_blocks) {
            if (args.states.at[item].block_count != 0)
                args.states.at[item].failure = failure_key(FAILED_ADMISSION, 0);
            continue;
        }
        bool last_admitted = item + 1 == items;
        if (!last_admitted) last_admitted = args.blocks_before.at[item + 2] > args.max_blocks;
        if (last_admitted) args.counters.at[0].blocks = uint(end);

        Walk walk = start_walk(args.items.at[item].source, args.items.at[item].source_size);
        uint frame = 0;
        for (uint block = first_block(args, item); block < uint(end) && next_block(walk); ++block) {
            if (walk.block.first) frame = block;
            if (walk.block.last) describe_frame(args, walk, frame, block + 1 - frame);
            args.blocks.at[block].content = walk.block.content;
            args.blocks.at[block].size = walk.block.size;
            args.blocks.at[block].type = walk.block.type;
            args.blocks.at[block].item = item;
            args.blocks.at[block].frame = frame;
        }
    }
}
