// Walks every item's headers once, to count its blocks. A lane takes an item.
//
// In: the items and shortcuts. Out: each item's state and its count in `blocks_before`, for a scan; the place
// of each shortcut that was taken; trails; the settings; and zeroed counters. An item whose framing is bad
// gets its result here, and counts no blocks.
//
// Only after the scan is it known where an item's blocks go, so index_blocks walks the item again. The first
// item is the exception, as its blocks start at 0: they are described here, which halves the serial work of a
// batch that is one item of many frames.
#include "zstd/kernels/common/describe.h"
#include "zstd/kernels/common/shortcuts.h"

// Returns the number of blocks, which saturates.
FN uint walk_item(FirstArgs args, uint items, uint item, INOUT(Walk) walk) {
    Route route = open_route(args.settings, args.routes, item, walk.end - walk.at);
    Trail trail = open_trail(args.settings, args.routes, items, item, walk.end - walk.at);
    Catalog catalog = {args.frames, args.blocks, args.presets, item, 0};
    uint described = item == 0 ? args.max_blocks : 0;  // How many of its blocks this walk may describe.
    uint blocks = 0;
    for (;;) {
        uint passed = take_shortcut(route, walk);
        if (passed != 0) {
            route.shortcuts.at[route.next].first_block = blocks;
            route.shortcuts.at[route.next].frame = catalog.frame;
        } else {
            if (!next_block(walk, args.presets)) return blocks;
            if (walk.at != walk.end) prefetch(walk.at);
            if (walk.block.first) catalog.frame = blocks;
            if (blocks < described) describe_block(catalog, walk, blocks);
            passed = 1;
        }
        blocks += min(passed, NONE - 1 - blocks);

        Address start = walk.at;
        Address stop = next_start(route, walk);
        if (start + trail.run_bytes < stop) stop = start + trail.run_bytes;
        passed = pass_inner_blocks(catalog, walk, stop, blocks, described);
        if (passed != 0 && trail.next < trail.end) {
            Shortcut run = {start, walk.at, item, passed, 0, blocks, catalog.frame, 0};
            route.shortcuts.at[trail.next++] = run;
        }
        blocks += min(passed, NONE - 1 - blocks);
    }
}

KERNEL(count_blocks, FirstArgs, DECODE_THREADS) {
    uint items = read_count(args.item_count);
    for (uint word = grid_thread(); word < COUNTER_WORDS; word += grid_threads()) {
        args.counters.at[word] = 0;
    }
    if (grid_thread() == 0) {
        Settings settings = {args.presets, args.frame_ends, items, args.routes};
        args.settings.at[0] = settings;
        args.blocks_before.at[0] = 0;
        args.pool_before.at[0] = 0;
    }
    for (uint item = grid_thread(); item < items; item += grid_threads()) {
        BatchItem ranges = args.items.at[item];
        Walk walk = start_walk(ranges.source, ranges.source_size);
        uint blocks = 0;
        if (is_listed(ranges.source, ranges.source_size, false) &&
            is_listed(ranges.target, ranges.target_capacity, true)) {
            blocks = walk_item(args, items, item, walk);
        } else {
            walk.status = STATUS_NOT_LISTED;
        }

        ItemState state = {0, NONE, blocks};
        if (walk.status != STATUS_OK) {
            args.results.at[item] = framing_result(walk, ranges.source);
            state.failure = failure_key(FAILED_FRAMING, 0);
            state.block_count = 0;
        }
        args.states.at[item] = state;
        args.blocks_before.at[item + 1] = state.block_count;
    }
}
