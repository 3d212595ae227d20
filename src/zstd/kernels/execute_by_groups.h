// Executes the frames that are too large for one wave and too many to chase, and those that waves have handed
// over. A group takes a frame.
//
// In: records, literals and placed blocks. Out: the frames' content, but for the rest of any stragglers,
// which is left to the chase (common/stragglers.h).
//
// It goes through the frame a slab of up to 16 KiB at a time (common/slab.h). What lies before the slab is
// final content.
//
// Its variants define:
//   WITH_HISTORY  see common/tile_script.h
#include "dialect/group.h"
#include "zstd/kernels/common/slab.h"
#include "zstd/kernels/common/stragglers.h"
#include "zstd/kernels/common/tiles.h"

// For one thread. If the group is a straggler, leaves the frame of `block` to the chase from `done` on. The
// chase does `group_cost` segments in the time that a group does one. So it is quicker once no more than that
// many groups are busy.
FN bool try_hand_over(DecodeArgs args, uint block, u64 done) {
    if (!only_stragglers_remain(args, GROUP_QUEUE, args.group_cost)) return false;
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
        if (thread_index() == 0) is_handed_over[0] = uint(try_hand_over(args, block, done + size));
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
        // A queued frame has at least one slab left, whose barriers part this broadcast from the next.
        execute_frame(args, queued_at(args, GROUP_QUEUE, place));
    }
    if (thread_index() == 0) become_idle(args, GROUP_QUEUE);
}
