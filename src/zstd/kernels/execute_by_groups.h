// Executes the frames that are too large for one wave and too many to chase, and those that waves have handed
// over. A group takes a frame.
//
// In: records, literals and placed blocks. Out: the frames' content, but for the rest of any stragglers,
// which is left to the chase (common/stragglers.h).
//
// It is a small chase (see common/chase.h) in shared memory, a slab of up to 16 KiB at a time. Each wave
// expands an equal share of the slab into cells: values, and pointers into the shares before its own. Then
// all threads follow the pointers, and store the bytes. What lies before the slab is final content.
//
// Its variants define:
//   WITH_HISTORY  see common/tile_script.h
#include "dialect/group.h"
#include "zstd/kernels/common/chase.h"
#include "zstd/kernels/common/stragglers.h"

const uint TILE_THREADS = FRAME_THREADS;
// A longer slab has fewer barriers and seeks, but pays only where shared memory still holds several groups.
TUNED(SLAB_BYTES, LESSER(TUNING(slab_bytes), SHARED_BYTES > 64 * 1024 ? 16384u : 8192u));
const uint CELLS_IN_FLIGHT = 8;  // For each thread.

SHARED(i16, slab_cells, SLAB_BYTES);

FN uint share_bytes() { return SLAB_BYTES / TILE_THREADS * WAVE_SIZE; }

struct Sink {
    Address target;
    uint index;  // Of its cell, in the slab.
};
const bool SINK_IS_CONTENT = false;

FN Sink sink_at(Sink sink, uint bytes) {
    Sink later = {sink.target + bytes, sink.index + bytes};
    return later;
}
FN uint sink_misalignment(Sink sink) { return sink.index; }
FN int final_before(Sink sink) { return -int(sink.index); }
FN void put_cell(Sink sink, uint position, int value) { slab_cells[sink.index + position] = i16(value); }

// A cell of this wave's own share is written, and is copied. Another wave's may not be, and is pointed to.
FN int earlier_cell(Sink sink, int position) {
    uint index = sink.index + uint(position);
    // ~position is the distance back less one, and is huge for a position that is not negative.
    bool own = ~uint(position) < sink.index % share_bytes();
    return own ? int(slab_cells[index]) : int(uint(FIRST_POINTER) + index);
}

#include "zstd/kernels/common/tiles.h"

// Follows the slab's pointers, and stores its bytes. Each hop leads to an earlier share, so there are fewer
// hops than waves, and none needs writing back.
FN void store_slab(Address target, uint size) {
    for (uint done = 0; done < size; done += CELLS_IN_FLIGHT * TILE_THREADS) {
        uint first = done + thread_index();
        int values[CELLS_IN_FLIGHT];
        int highest = 0;
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            values[i] = first + i * TILE_THREADS < size ? int(slab_cells[first + i * TILE_THREADS]) : 0;
            highest = max(highest, values[i]);
        }
        while (wave_any(highest >= FIRST_POINTER)) {
            highest = 0;
            UNROLL
            for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
                if (values[i] >= FIRST_POINTER) values[i] = int(slab_cells[uint(values[i] - FIRST_POINTER)]);
                highest = max(highest, values[i]);
            }
        }
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            store8_in_group_if(target + first + u64(i * TILE_THREADS), values[i],
                               first + i * TILE_THREADS < size);
        }
    }
}

// For one thread. If the group is a straggler, leaves the frame of `block` to the chase from `done` on. The
// chase does `group_cost` segments in the time that a group does one. So it is quicker once no more than that
// many groups are busy.
FN bool hand_over(DecodeArgs args, uint block, u64 done) {
    // The variant with history has no registers to spare: NVIDIA's Vulkan would then hold fewer groups.
    if (WITH_HISTORY != 0 || !only_stragglers_remain(args, GROUP_QUEUE, args.group_cost)) return false;
    uint first = args.blocks.at[block].frame;
    u64 rest = args.frames.at[first].size - done;
    if (!is_chase_candidate(rest)) return false;
    uint first_segment = take_segments(args, rest);
    args.frames.at[first].first_segment = first_segment;
    args.frames.at[first].executed = done;
    return first_segment != NONE;
}

// The block that has its frame's byte at `position`. That is `block` or a later one.
FN uint find_block(DecodeArgs args, uint block, u64 position) {
    while (args.blocks.at[block].position + args.blocks.at[block].decoded_size <= position) ++block;
    return block;
}

SHARED(uint, is_handed_over, 1);

FN void execute_frame(DecodeArgs args, uint first) {
    Frame frame = args.frames.at[first];
    // The broadcast shows compilers that all lanes have the same share.
    uint share = wave_broadcast(wave_index(), 0) * share_bytes();
    uint block = first;
    for (u64 done = frame.executed; done < frame.size; done += SLAB_BYTES) {
        uint size = uint(min(frame.size - done, u64(SLAB_BYTES)));
        if (share < size) {
            u64 position = done + share;
            block = find_block(args, block, position);
            Sink sink = {frame.target + position, share};
            execute_range(args, frame, block, position, min(size - share, share_bytes()), sink);
        }
        group_sync_shared();
        if (thread_index() == 0) is_handed_over[0] = uint(hand_over(args, block, done + size));
        store_slab(frame.target + done, size);
        group_sync();
        if (per_lane(is_handed_over[0]) != 0) break;
    }
}

KERNEL(execute_by_groups, DecodeArgs, TILE_THREADS) {
    if (group_index() >= queue_length(args, GROUP_QUEUE)) return;
    clear_starts();
    wave_sync_shared();
    if (thread_index() == 0) become_busy(args, GROUP_QUEUE);
    for (;;) {
        uint place = group_broadcast(thread_index() == 0 ? take_places(args, GROUP_QUEUE, 1) : 0);
        if (place >= queue_length(args, GROUP_QUEUE)) break;
        execute_frame(args, queue_entry(args, GROUP_QUEUE, place));
    }
    if (thread_index() == 0) become_idle(args, GROUP_QUEUE);
}
