// Admits the items whose blocks fit, and walks their headers again to describe them. A lane takes an item,
// or a shortcut.
//
// In: `blocks_before`, scanned. Out: `frames`, the header fields of `blocks`, and the number of blocks.
#include "zstd/kernels/common/describe.h"
#include "zstd/kernels/common/shortcuts.h"

// `end` is the number of the block after the item's last.
FN void describe_item(DecodeArgs args, uint item, uint end) {
    Settings settings = args.settings.at[0];
    BatchItem ranges = args.items.at[item];
    Walk walk = start_walk(ranges.source, ranges.source_size);
    Route route = open_route(args.settings, settings.routes, item, ranges.source_size);
    Catalog catalog = {args.frames, args.blocks, settings.presets, item, 0};
    for (uint block = first_block(args, item); block < end;) {
        uint passed = take_shortcut(route, walk);
        block += passed;
        if (passed == 0) {
            if (!next_block(walk)) return;
            if (walk.block.first) catalog.frame = block;
            describe_block(catalog, walk, block++);
        }
        block += pass_inner_blocks(catalog, walk, next_start(route, walk), block, end);
    }
}

// Describes the blocks that the item's own walk steps over, if it took this shortcut and the item fits.
FN void describe_shortcut(DecodeArgs args, Shortcut shortcut) {
    if (shortcut.first_block == NONE) return;
    uint item = shortcut.item;
    if (args.states.at[item].block_count == 0 || args.blocks_before.at[item + 1] > args.max_blocks) return;

    Walk walk = start_walk(shortcut.start, shortcut.end - shortcut.start);
    walk.frame.window = MAX_BLOCK_SIZE;  // The first walk has checked the blocks against the real window.
    walk.block.last = false;
    uint first = first_block(args, item);
    Catalog catalog = {args.frames, args.blocks, args.settings.at[0].presets, item, first + shortcut.frame};
    first += shortcut.first_block;
    pass_inner_blocks(catalog, walk, shortcut.end, first, first + shortcut.blocks);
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
        if (item != 0) describe_item(args, item, uint(end));  // count_blocks has described the first.
    }
    // Shortcuts are taken from the grid's other end, so that no lane of a small batch has both jobs.
    uint shortcuts = args.settings.at[0].routes * ROUTE_SHORTCUTS;
    for (uint index = grid_threads() - 1 - grid_thread(); index < shortcuts; index += grid_threads())
        describe_shortcut(args, shortcuts_after(args.settings).at[index]);
}
