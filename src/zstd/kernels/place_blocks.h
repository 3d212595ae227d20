// Gives each block its place in the output and the repeat offsets it starts from, with two scans.
// A wave takes an item, and a lane a block.
//
// In: each block's decoded size and effect on the offsets. Out: each block's position and incoming offsets;
// each frame's size, target and entry in `frame_ends`; each item's size; failures by size and by capacity;
// and how many segments the candidates for a chase have in each size class.
#include "zstd/kernels/common/chase.h"
#include "zstd/kernels/common/offset_scan.h"

// The lane that has a frame's last block calls this, as it knows the frame's size.
FN void finish_frame(DecodeArgs args, uint frame, uint last_block, Address target, u64 size,
                     RepeatOffsets repeats) {
    Address ends = args.settings.at[0].frame_ends;
    FrameEnd end = {size, repeats, 0};
    if (ends != NULL_ADDRESS) FrameEnds(ends).at[frame] = end;
    if (args.frames.at[frame].has_size != 0 && args.frames.at[frame].size != size) {
        fail_item(args, FAILED_FRAME_SIZE, last_block);
    }
    args.frames.at[frame].target = target;
    args.frames.at[frame].size = size;
    if (is_chase_candidate(size))
        atomic_add(args.counters.at[0].class_segments[size_class(size)], uint(segments_of(size)));
}

// What the scans take from a block.
struct Summand {
    uint frame;
    uint size;
    RepeatOffsets effect;
};

// Past the item's `end` it adds nothing, and is in no frame.
FN Summand load_summand(DecodeArgs args, uint block, uint end) {
    Summand summand = {NONE, 0, symbolic_offsets()};
    if (block >= end) return summand;
    summand.frame = args.blocks.at[block].frame;
    summand.size = args.blocks.at[block].decoded_size;
    summand.effect = args.blocks.at[block].repeats;
    return summand;
}

// Returns the item's size. The scans run through all of its frames, a wave of blocks at a time. The `open_`
// variables carry on the frame that the last of those blocks was in.
FN u64 place_item(DecodeArgs args, uint first, uint end, Address target) {
    u64 item_size = 0;
    u64 open_frame_start = 0;
    RepeatOffsets open_offsets = frame_start_offsets();
    Summand next = load_summand(args, first + lane_index(), end);
    for (uint base = first; base < end; base += WAVE_SIZE) {
        uint block = base + lane_index();
        uint frame = next.frame;
        uint size = next.size;
        RepeatOffsets effect = next.effect;
        // One wave may have thousands of blocks to go through, so these loads are under way during the scans.
        uint frame_blocks = block < end ? args.frames.at[frame].block_count : 0;
        next = load_summand(args, block + WAVE_SIZE, end);

        u64 start = item_size + (wave_inclusive_add(size) - size);
        // A frame starts where its first block does, which is either some lane's or an earlier one.
        u64 frame_start = wave_read(start, (frame - base) & (WAVE_SIZE - 1));
        if (frame < base) frame_start = open_frame_start;
        // A frame's first block knows its incoming offsets. Its effect becomes plain numbers, which no
        // earlier block can change, so the scan starts afresh there.
        RepeatOffsets initial = frame_start_offsets();
        if (block == frame) {
            initial = preset_offsets(args.frames.at[frame].preset);
            effect = resolve_offsets(effect, initial);
        }
        RepeatOffsets outgoing = scan_offsets(effect, min(end - base, WAVE_SIZE), open_offsets);
        RepeatOffsets incoming = wave_read(outgoing, lane_below(1));
        if (lane_index() == 0) incoming = open_offsets;
        if (block == frame) incoming = initial;

        if (block < end) {
            args.blocks.at[block].position = start - frame_start;
            args.blocks.at[block].repeats = incoming;
            if (block + 1 == frame + frame_blocks) {
                finish_frame(args, frame, block, target + frame_start, start + size - frame_start, outgoing);
            }
        }
        item_size = wave_read_last(start + size);
        open_frame_start = wave_read_last(frame_start);
        open_offsets = wave_read(outgoing, WAVE_SIZE - 1);
    }
    return item_size;
}

KERNEL(place_blocks, DecodeArgs, DECODE_THREADS) {
    for (uint item = grid_wave(); item < item_count(args); item += grid_waves()) {
        uint blocks = args.states.at[item].block_count;
        if (blocks == 0 || !survives_to(args, item, FAILED_FRAME_SIZE)) continue;
        uint first = first_block(args, item);
        u64 size = place_item(args, first, first + blocks, args.items.at[item].target);
        if (lane_index() == 0) {
            args.states.at[item].size = size;
            if (size > args.items.at[item].target_capacity) fail_item(args, FAILED_CAPACITY, first);
        }
    }
}
