// Ends a slice: reports the items that have ended, and leaves the state for the next slice. A lane takes an
// item, and the first group also makes the open frame's preset.
//
// In: each item's state, and the plan. Out: the caller's results, and the state.
#include "zstd/kernels/common/results.h"
#include "zstd/kernels/slices/slice_walk.h"

const uint DESCRIPTION_WORDS = DESCRIPTION_BYTES / 4;
STATIC_ASSERT(ENTROPY_TABLES* DESCRIPTION_WORDS == DECODE_THREADS);

// The description of a table that is in force after the slice's last block. If no block of this slice defines
// it, that is the one in the frame's preset, and the mode is given as NONE.
FN TableSource latest_table(DecodeArgs args, uint frame, uint table) {
    uint end = block_count(args);
    while (end > frame) {
        if (defines_table(args.blocks.at[end - 1].sections, table)) break;
        --end;
    }
    TableSource source = {args.frames.at[frame].preset + u64(table * DESCRIPTION_BYTES), DESCRIPTION_BYTES,
                          NONE};
    if (end > frame) {
        source = block_table(args.blocks.at[end - 1].content, args.blocks.at[end - 1].size,
                             args.blocks.at[end - 1].sections, table);
    }
    return source;
}

// A thread takes a word of the descriptions. The frame's old preset may be this very one, and then each
// thread reads only what it is about to write.
FN void save_tables(DecodeArgs args, uint frame, PresetPointer saved) {
    uint table = thread_index() / DESCRIPTION_WORDS;
    uint offset = 4 * (thread_index() % DESCRIPTION_WORDS);
    Address old_preset = args.frames.at[frame].preset;
    TableSource source = latest_table(args, frame, table);
    bool inherited = source.mode == NONE;
    if (offset < source.size && (old_preset != NULL_ADDRESS || !inherited))
        saved.at[0].descriptions[thread_index()] = read_le(source.address + offset, source.size - offset);
    if (offset == 0)
        saved.at[0].modes[table] = inherited ? preset_table(old_preset, table).mode : source.mode;
}

// The frame's content so far becomes the recent part of the history. A dictionary stays as the older part.
FN void save_history(DecodeArgs args, uint first, u64 frame_size, PresetPointer saved) {
    Frame frame = args.frames.at[first];
    History history = preset_history(frame.preset);
    history.recent_end = frame.target + frame.size;
    history.recent_size = clamp_position(frame_size, frame.window);
    history.position = history.recent_size;
    saved.at[0].history = history;
    saved.at[0].repeats = FrameEnds(args.settings.at[0].frame_ends).at[first].repeats;
}

// Adds this slice's part of an item to the parts before it. As when the item is decoded in one piece, the
// failure with the lowest reason wins, and among equals the earliest.
FN ItemSoFar add_slice(DecodeArgs args, uint item, ItemSoFar before) {
    ItemState state = args.states.at[item];
    ItemSoFar now = before;
    now.size += state.size;
    if (state.failure / MAX_BLOCKS < before.reason) {
        now.reason = state.failure / MAX_BLOCKS;
        now.verdict = args.results.at[item];
        if (now.reason != FAILED_FRAMING) now.verdict = result_of(args, item, state);
    }
    if (now.reason == NO_FAULT || now.reason == FAILED_CAPACITY) now.verdict.size = now.size;
    return now;
}

// The lane of the slice's last item calls this. It goes member by member: nvcc never finishes compiling a
// copy of the whole struct in which one member is replaced.
FN void save_progress(DecodeArgs args, SlicePlanPointer plan, ItemSoFar open_item) {
    SliceStatePointer state = SliceStatePointer(plan.at[0].request.state);
    state.at[0].progress.boundary = plan.at[0].stop.boundary;
    state.at[0].progress.item = open_item;
    uint frame = plan.at[0].open_frame;
    if (frame == NONE) return;

    u64 frame_size = args.frames.at[frame].size;
    if (args.frames.at[frame].preset == Address(state)) frame_size += plan.at[0].start.frame_size;
    state.at[0].progress.frame_size = frame_size;
    for (uint i = 0; i < 4; ++i) state.at[0].progress.accumulators[i] = plan.at[0].stop.accumulators[i];
    save_history(args, frame, frame_size, PresetPointer(Address(state)));
}

KERNEL(close_slice, DecodeArgs, DECODE_THREADS) {
    SlicePlanPointer plan = plan_after(args.settings);
    SliceRequest request = plan.at[0].request;
    BatchResults results = BatchResults(request.results);
    uint first_item = plan.at[0].start.boundary.item;
    uint items = item_count(args);
    if (group_index() == 0 && plan.at[0].open_frame != NONE)
        save_tables(args, plan.at[0].open_frame, PresetPointer(request.state));

    for (uint item = grid_thread(); item < items; item += grid_threads()) {
        ItemSoFar so_far = nothing_so_far();
        if (item == 0) so_far = plan.at[0].start.item;
        so_far = add_slice(args, item, so_far);
        if (first_item + item < plan.at[0].stop.boundary.item) {
            results.at[first_item + item] = so_far.verdict;
            so_far = nothing_so_far();
        } else if (request.rest_status != NONE) {
            BatchResult unfinished = {request.rest_status, 0,
                                      so_far.reason == NO_FAULT ? so_far.size : u64(0),
                                      plan.at[0].stop.boundary.position};
            results.at[first_item + item] = unfinished;
        }
        if (item + 1 == items) save_progress(args, plan, so_far);
    }

    if (request.rest_status == NONE) return;
    BatchResult unstarted = {request.rest_status, 0, 0, 0};
    for (uint item = first_item + items + grid_thread(); item < plan.at[0].batch_items;
         item += grid_threads())
        results.at[item] = unstarted;
}
