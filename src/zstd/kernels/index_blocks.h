// Admits the items whose blocks fit, and walks their headers again to describe them. A lane takes an item.
//
// In: `blocks_before`, scanned. Out: `frames`, the header fields of `blocks`, and the number of blocks.
#include "zstd/kernels/common/describe.h"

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
        if (item == 0) continue;  // count_blocks has described it.

        Walk walk = start_walk(args.items.at[item].source, args.items.at[item].source_size);
        Index index = {args.frames, args.blocks, args.settings.at[0].presets, item, 0};
        for (uint block = first_block(args, item); block < uint(end) && next_block(walk); ++block) {
            describe_block(index, walk, block);
        }
    }
}
