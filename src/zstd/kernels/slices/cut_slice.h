// Describes the blocks of a slice, as index_blocks does those of a whole batch. A lane takes an item.
//
// In: the `demands`, scanned. Out: the slice's own items and their states; `frames` and the header fields of
// `blocks`; and from the lane of its last item, how many there are and where the slice stops.
#include "zstd/kernels/common/describe.h"
#include "zstd/kernels/slices/slice_walk.h"

// Describes the slice's part of a frame that goes on beyond it, as a frame with no stated size or checksum.
FN void describe_open_frame(Catalog catalog, FrameHeader header, uint end) {
    Frame frame = {NULL_ADDRESS,
                   0,
                   find_preset(catalog.presets, header.dictionary_id),
                   0,
                   header.window,
                   end - catalog.frame,
                   0,
                   0,
                   0,
                   NONE};
    catalog.frames.at[catalog.frame] = frame;
}

// Makes the slice's first frame go on from the last slice. It must have what is left of its stated size. Its
// checksum covers the earlier parts too, so that is left to hash_slice.
FN void resume_frame(DecodeArgs args, SlicePlanPointer plan) {
    args.frames.at[0].preset = plan.at[0].request.state;
    args.frames.at[0].size -= plan.at[0].start.frame_size;
    args.frames.at[0].has_checksum = 0;
}

// A fault in an earlier slice stops the stages that it would have stopped in one piece. So the later slices
// are still searched for a fault that outranks it, and a wrong checksum stops nothing.
FN uint inherited_failure(ItemSoFar before) {
    return before.reason < FAILED_CHECKSUM ? failure_key(before.reason, 0) : NONE;
}

FN SliceBoundary boundary_of(Walk walk, uint item, Address source) {
    SliceBoundary boundary = {walk.at - source,
                              walk.frame.content_size,
                              item,
                              uint(!walk.block.last),
                              walk.frame.window,
                              uint(walk.frame.has_content_size),
                              uint(walk.frame.has_checksum),
                              0};
    return boundary;
}

// Takes as many of an item's blocks as fit the room that the items before it leave. `is_last` says that no
// item can follow in this slice.
FN void cut_item(DecodeArgs args, SlicePlanPointer plan, uint item, bool is_last, SliceRoom given) {
    SliceBoundary start = start_in_slice(plan.at[0].start.boundary, item);
    BatchItem ranges = BatchItems(plan.at[0].request.items).at[start.item];
    uint first = args.max_blocks - given.blocks;
    Catalog catalog = {args.frames, args.blocks, args.settings.at[0].presets, item, first};
    Walk walk = resume_walk(ranges, start);
    SliceRoom room = given;
    uint end = first;
    bool in_frame = false;
    uint outcome = BLOCK_TAKEN;
    for (;;) {
        outcome = take_block(walk, catalog.presets, room);
        if (outcome != BLOCK_TAKEN) break;
        if (walk.block.first) catalog.frame = end;
        describe_block(catalog, walk, end++);
        in_frame = !walk.block.last;
    }
    if (in_frame) describe_open_frame(catalog, walk.frame, end);
    if (start.in_frame != 0 && end != first) resume_frame(args, plan);

    ItemSoFar before = nothing_so_far();
    if (item == 0) before = plan.at[0].start.item;
    ItemState state = {0, inherited_failure(before), end - first};
    if (walk.status != STATUS_OK) {
        args.results.at[item] = framing_result(walk, ranges.source);
        state.failure = failure_key(FAILED_FRAMING, 0);
    }
    BatchItem rest = {ranges.source, ranges.source_size, ranges.target + before.size,
                      ranges.target_capacity - min(before.size, ranges.target_capacity)};
    args.items.at[item] = rest;
    args.states.at[item] = state;
    args.blocks_before.at[item + 1] = end;
    if (outcome == ITEM_ENDED && !is_last) return;

    args.settings.at[0].items = item + 1;
    args.counters.at[0].blocks = end;
    SliceBoundary stop = start_of_item(start.item + 1);
    if (outcome == SLICE_FULL) stop = boundary_of(walk, start.item, ranges.source);
    plan.at[0].stop.boundary = stop;
    if (outcome == SLICE_FULL && in_frame) plan.at[0].open_frame = catalog.frame;
}

KERNEL(cut_slice, DecodeArgs, DECODE_THREADS) {
    if (grid_thread() == 0) {
        args.blocks_before.at[0] = 0;
        args.pool_before.at[0] = 0;
    }
    SlicePlanPointer plan = plan_after(args.settings);
    SliceRequest request = plan.at[0].request;
    Totals demands = Totals(request.demands);
    uint candidates = candidates_of(request, plan.at[0].start.boundary, plan.at[0].batch_items);
    for (uint item = grid_thread(); item < candidates; item += grid_threads()) {
        u64 blocks_before = demands.at[item];
        u64 pool_before = demands.at[request.most_items + item] - demands.at[request.most_items];
        if (blocks_before > args.max_blocks || pool_before > args.pool_bytes) break;
        SliceRoom room = {args.pool_bytes - pool_before, args.max_blocks - uint(blocks_before)};
        cut_item(args, plan, item, item + 1 == candidates, room);
    }
}
