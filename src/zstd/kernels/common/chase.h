// The chase: executing large frames with the whole GPU, though each match depends on the content before it.
//
// The frames are cut into segments of 4 KiB, which are numbered straight through all the frames. A stretch
// of them, some 64 MiB, is then done in two dispatches:
//
// 1. expand_segments executes all the segments at once, into a 32-bit cell for each byte. A byte that is
//    copied from another segment of the stretch cannot be known yet, so its cell points to that byte's.
// 2. resolve_segments follows each cell's pointers until it meets a value, and stores that as the byte.
//
// Here are the literals "abc", a match of 6 from 3 back, and the literal "X", if segments had 4 bytes:
//
//     cell         0  1  2  3 |  4   5   6   7 |  8  9
//     expanded     a  b  c  a | @1  @2  @3  @1 | @5  X     @n points to cell n
//     one hop      a  b  c  a |  b   c   a   b | @2  X
//     two hops     a  b  c  a |  b   c   a   b |  c  X
//
// Cell 7 copies cell 4, which is in its own segment, so it takes over that one's pointer. A source in an
// earlier stretch is final content, and is simply loaded. Stretches exist only to bound the scratch.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_CHASE_H
#define ZLANE_ZSTD_KERNELS_COMMON_CHASE_H

#include "zstd/kernels/common/stage.h"

// A cell below this is a byte's value, from -128 to 127. Any other is this plus the index of an earlier cell
// of the same frame, whose byte has the same value.
const int FIRST_POINTER = 256;

FN u64 segments_of(u64 bytes) { return (bytes + SEGMENT_BYTES - 1) / SEGMENT_BYTES; }

// A frame below this size always goes to one wave, which is done sooner than a chase's two dispatches would
// be. For any other, schedule_frames chooses among a wave, a group and the chase.
FN bool is_chase_candidate(u64 frame_size) { return frame_size >= MIN_CHASED_BYTES; }

// An index into Counters::class_segments.
FN uint size_class(u64 frame_size) { return floor_log2(uint(segments_of(frame_size))); }

FN Address stretch_cells(DecodeArgs args) { return args.pool + args.pool_bytes; }

// A ticket for each segment. A frame uses only the ticket of its first segment in the stretch, which counts
// the strips that groups have taken from that frame.
FN WordArray strip_tickets(DecodeArgs args) {
    return WordArray(Address(args.segment_blocks) + 4 * u64(args.max_segments));
}

// The host records dispatches for the most stretches that there could be. Those past the end have 0.
FN uint segments_in_stretch(DecodeArgs args) {
    uint total = min(args.counters.at[0].segments, args.max_segments);
    return min(total - min(total, args.stretch * args.stretch_segments), args.stretch_segments);
}

struct Segment {
    u64 position;  // In its frame.
    Address target;
    uint size;   // 0 for a number that schedule_frames left unused.
    uint block;  // The one in which it starts.
    uint frame;
};

FN Segment find_segment(DecodeArgs args, uint index_in_stretch) {
    uint number = args.stretch * args.stretch_segments + index_in_stretch;
    Segment segment = {0, NULL_ADDRESS, 0, args.segment_blocks.at[number], 0};
    if (segment.block == NONE) return segment;
    segment.frame = args.blocks.at[segment.block].frame;
    Frame frame = args.frames.at[segment.frame];
    segment.position = u64(number - frame.first_segment) * SEGMENT_BYTES;
    segment.target = frame.target + segment.position;
    segment.size = uint(min(frame.size - segment.position, u64(SEGMENT_BYTES)));
    return segment;
}

#endif
