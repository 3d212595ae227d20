// Starts a slice: finds how much of it each of the next items would take. A lane takes an item.
//
// In: the caller's items, and the state. Out: the `demands`, for a scan; the settings and the plan of a slice
// that is still empty; and zeroed counters.
#include "zstd/kernels/slices/slice_walk.h"

FN SliceProgress progress_before(SliceArgs args) {
    if (args.is_first == 0) return SliceStatePointer(args.request.state).at[0].progress;
    SliceProgress none = {start_of_item(0), nothing_so_far(), 0, {0, 0, 0, 0}};
    return none;
}

// The room that the item would take of an empty slice. One that does not fit counts for a block more than a
// slice has, which shuts out all the items after it.
FN SliceRoom demand_of(SliceArgs args, SliceBoundary start) {
    Walk walk = resume_walk(BatchItems(args.request.items).at[start.item], start);
    SliceRoom room = {args.pool_bytes, args.max_blocks};
    uint outcome = BLOCK_TAKEN;
    while (outcome == BLOCK_TAKEN) outcome = take_block(walk, args.presets, room);
    SliceRoom taken = {args.pool_bytes - room.pool_bytes,
                       outcome == SLICE_FULL ? args.max_blocks + 1 : args.max_blocks - room.blocks};
    return taken;
}

KERNEL(find_demands, SliceArgs, DECODE_THREADS) {
    uint batch_items = read_count(args.item_count);
    SliceProgress start = progress_before(args);
    Totals demands = Totals(args.request.demands);
    for (uint word = grid_thread(); word < COUNTER_WORDS; word += grid_threads()) args.counters.at[word] = 0;
    if (grid_thread() == 0) {
        Settings settings = {args.presets, args.frame_ends, 0, 0};
        SlicePlan plan = {args.request, start, start, batch_items, NONE};
        args.settings.at[0] = settings;
        plan_after(args.settings).at[0] = plan;
        if (args.is_first != 0) SliceStatePointer(args.request.state).at[0].progress = start;
        demands.at[0] = 0;
    }
    uint candidates = candidates_of(args.request, start.boundary, batch_items);
    for (uint item = grid_thread(); item < args.request.most_items; item += grid_threads()) {
        SliceRoom demand = {0, 0};
        // A demand matters only to the items that follow. So the last needs none, and a lone item no walk.
        if (item + 1 < candidates) demand = demand_of(args, start_in_slice(start.boundary, item));
        demands.at[1 + item] = demand.blocks;
        demands.at[1 + args.request.most_items + item] = demand.pool_bytes;
    }
}
