// Pointer chasing, which lets one frame use the whole GPU.
//
// Chased frames are cut into segments and numbered in one run. That run is worked off a window at a time:
// first expand_segments turns every byte into a 32-bit cell,
// then resolve_segments follows the cells to values.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_CHASE_H
#define ZLANE_ZSTD_KERNELS_COMMON_CHASE_H

#include "zstd/kernels/common/stage.h"

// A cell is a byte's value with its sign, or this plus the index of an earlier cell of the same frame that
// has the same value.
const int FIRST_POINTER = 256;

FN u64 segments_of(u64 bytes) { return (bytes + SEGMENT_BYTES - 1) / SEGMENT_BYTES; }

// Smaller frames are done in order before a chase would be.
FN bool is_chase_candidate(u64 frame_size) { return frame_size >= MIN_CHASED_BYTES; }

// An index into Counters::class_segments.
FN uint size_class(u64 frame_size) { return floor_log2(uint(segments_of(frame_size))); }

FN Address window_cells(DecodeArgs args) { return args.pool + args.pool_bytes; }

FN uint segments_in_window(DecodeArgs args) {
    uint total = min(args.counters.at[0].segments, args.max_segments);
    return min(total - min(total, args.window * args.window_segments), args.window_segments);
}

struct Segment {
    u64 position;  // In its frame.
    Address target;
    uint size;  // 0 for a number that no frame could use.
    uint block;
    uint frame;
};

FN Segment find_segment(DecodeArgs args, uint index_in_window) {
    uint number = args.window * args.window_segments + index_in_window;
    Segment segment = {0, NO_ADDRESS, 0, args.segment_blocks.at[number], 0};
    if (segment.block == NONE) return segment;
    segment.frame = args.blocks.at[segment.block].frame;
    Frame frame = args.frames.at[segment.frame];
    segment.position = u64(number - frame.first_segment) * SEGMENT_BYTES;
    segment.target = frame.target + segment.position;
    segment.size = uint(min(frame.size - segment.position, u64(SEGMENT_BYTES)));
    return segment;
}

#endif
