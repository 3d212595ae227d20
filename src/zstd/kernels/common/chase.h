// The chase: executing large frames with the whole GPU, though each match depends on the content before it.
//
// The frames are cut into segments of 4 KiB. A stretch of those, some 64 MiB, is done in two dispatches:
//
// 1. expand_segments executes all the segments at once, into a 32-bit cell for each byte. A byte that is
//    copied from another segment of the same part cannot be known yet, so its cell points to that byte's.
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
// earlier stretch is final content, and is simply loaded.
//
// Stretches bound the scratch. Each takes a *part* of every frame, since short parts have short chains of
// pointers, and since all the checksums can then advance while the later stretches are chased. A frame's
// parts differ by at most one segment, and may be empty.
//
// To cut the parts with no gaps, the segments are numbered straight through all the frames, and the numbers
// are dealt to the stretches like cards. Each frame then fills the places that it got with its segments, in
// order:
//
//     number       0  1  2  3  4  5  6  7  8  9 10
//     segment     A0 A1 A2 A3 A4 A5 A6 B0 B1 B2 B3
//
//                  is dealt      and so holds
//     stretch 0    0  3  6  9    A0 A1 A2 B0
//     stretch 1    1  4  7 10    A3 A4 B1 B2
//     stretch 2    2  5  8       A5 A6 B3
#ifndef ZLANE_ZSTD_KERNELS_COMMON_CHASE_H
#define ZLANE_ZSTD_KERNELS_COMMON_CHASE_H

#include "zstd/kernels/common/stage.h"

// A cell below this is a byte's value, from -128 to 127. Any other is this plus the index of an earlier cell
// of the same part, or slab, whose byte has the same value.
const int FIRST_POINTER = 256;

FN u64 segments_of(u64 bytes) { return (bytes + SEGMENT_BYTES - 1) / SEGMENT_BYTES; }

// A frame below MIN_CHASED_BYTES always goes to one wave, which is done sooner than a chase's two dispatches
// would be. For any other, schedule_frames chooses among a wave, a group and the chase. Likewise a
// straggler's rest that is this small stays with its group.
FN bool is_chase_candidate(u64 bytes) { return bytes >= MIN_CHASED_BYTES; }

// An index into Counters::class_segments.
FN uint size_class(u64 frame_size) { return floor_log2(uint(segments_of(frame_size))); }

// A ticket for each part, which counts the strips that groups have taken from it. Its index is the first
// number that the part was dealt, so most go unused.
FN WordArray strip_tickets(DecodeArgs args) {
    return WordArray(Address(args.segment_blocks) + 4 * u64(args.max_segments));
}

// These follow the tickets.
FN RunningHashes running_hashes(DecodeArgs args) {
    return RunningHashes(Address(args.segment_blocks) + 8 * u64(args.max_segments));
}

// Numbers the segments of `size` bytes that are to be chased, and returns the first. The host has recorded
// dispatches for only `max_segments`. Bytes that would pass those get NONE, and are executed in order after
// all. Any numbers that they drew are marked as unused.
FN uint take_segments(DecodeArgs args, u64 size) {
    if (segments_of(size) > args.max_segments) return NONE;
    uint segments = uint(segments_of(size));
    // Looking first keeps a group that asks again and again from raising the count without bound.
    if (atomic_load(args.counters.at[0].segments) > args.max_segments - segments) return NONE;
    uint first = atomic_add(args.counters.at[0].segments, segments);
    if (first <= args.max_segments - segments) return first;
    for (uint unused = first; unused < args.max_segments; ++unused) args.segment_blocks.at[unused] = NONE;
    return NONE;
}

// A straggler's segments start where it was handed over (stragglers.h). Any other frame's start at 0.
FN uint frame_segments(Frame frame) { return uint(segments_of(frame.size - frame.executed)); }

FN uint chased_segments(DecodeArgs args) { return min(args.counters.at[0].segments, args.max_segments); }

// How many stretches have work. The host records the most that there could be, and the rest find nothing to
// do.
FN uint stretch_count(DecodeArgs args) {
    return (chased_segments(args) + args.stretch_segments - 1) / args.stretch_segments;
}

// Of the numbers below `end`, how many are dealt to this dispatch's stretch, and how many to earlier ones.
FN uint dealt_here(DecodeArgs args, uint stretches, uint end) {
    return (end + stretches - 1 - args.stretch) / stretches;
}
FN uint dealt_earlier(DecodeArgs args, uint stretches, uint end) {
    return end / stretches * args.stretch + min(end % stretches, args.stretch);
}

FN uint segments_in_stretch(DecodeArgs args) {
    uint stretches = stretch_count(args);
    return args.stretch < stretches ? dealt_here(args, stretches, chased_segments(args)) : 0;
}

// How many of a chased frame's segments the earlier stretches have.
FN uint earlier_segments(DecodeArgs args, uint stretches, Frame frame) {
    uint end = frame.first_segment + frame_segments(frame);
    return dealt_earlier(args, stretches, end) - dealt_earlier(args, stretches, frame.first_segment);
}

// What this dispatch's stretch has of one frame.
struct Part {
    u64 position;  // In the frame.
    uint frame;
    uint first;         // The index of its first segment in the stretch.
    uint earlier;       // The frame's segments before that one.
    uint size;          // In bytes. 0 if take_segments() left the number unused.
    uint ticket_index;  // Into strip_tickets().
};

// The part that has the stretch's segment `index`.
FN Part find_part(DecodeArgs args, uint index) {
    Part part = {0, 0, index, 0, 0, 0};
    uint stretches = stretch_count(args);
    // The number that was dealt here may be of another segment than the place will hold. But it leads to a
    // block of the right frame, and only the frame is needed.
    uint block = args.segment_blocks.at[index * stretches + args.stretch];
    if (block == NONE) return part;
    part.frame = args.blocks.at[block].frame;
    Frame frame = args.frames.at[part.frame];
    // Lower numbers fill the places before the part.
    part.first = dealt_here(args, stretches, frame.first_segment);
    part.earlier = earlier_segments(args, stretches, frame);
    uint end = dealt_here(args, stretches, frame.first_segment + frame_segments(frame));
    part.position = frame.executed + u64(SEGMENT_BYTES) * part.earlier;
    part.size = uint(min(frame.size - part.position, u64(SEGMENT_BYTES * (end - part.first))));
    part.ticket_index = part.first * stretches + args.stretch;
    return part;
}

// Where the cells of the stretch's segment `index` start.
FN Address cells_of(DecodeArgs args, uint index) {
    return args.pool + args.pool_bytes + u64(4 * SEGMENT_BYTES) * index;
}

#endif
