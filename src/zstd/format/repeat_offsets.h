// The three repeat offsets (RFC 8878, 3.1.1.5), in a form that lets blocks be decoded in any order.
//
// A block does not know the offsets that it starts from until the blocks before it are decoded. So it starts
// from symbolic ones, each of which says "incoming offset k, minus n". A symbolic offset counts down like a
// number, so the update rule needs no special case, and the offsets that a block ends with describe its whole
// effect. With A, B and C for the incoming ones:
//
//     the sequence says    its offset   the repeat offsets afterwards
//     repeat the second    B            B,     A,   C
//     the first, minus 1   B - 1        B - 1, B,   A
//     100                  100          100, B - 1, B
//
// resolve_offset() turns them into numbers once A, B and C are known.
#ifndef ZLANE_ZSTD_FORMAT_REPEAT_OFFSETS_H
#define ZLANE_ZSTD_FORMAT_REPEAT_OFFSETS_H

#include "zstd/format/frames.h"

const uint OFFSET_TOO_FAR = MAX_WINDOW + 1;  // Stands for every offset that no window allows.

// "Incoming offset k, minus n" is FIRST_SYMBOLIC + (k << COUNTDOWN_BITS) + COUNTDOWN_START - n.
const uint FIRST_SYMBOLIC = 0xC0000000u;
// When blocks are composed their n add up. This is room for 6,000 blocks of nothing but "the first, minus 1".
const uint COUNTDOWN_BITS = 28;
const uint COUNTDOWN_START = (1u << COUNTDOWN_BITS) - 1;

struct RepeatOffsets {
    uint first;
    uint second;
    uint third;
};

FN RepeatOffsets frame_start_offsets() {
    RepeatOffsets offsets = {1, 4, 8};
    return offsets;
}

FN RepeatOffsets symbolic_offsets() {
    uint first = FIRST_SYMBOLIC + COUNTDOWN_START;
    RepeatOffsets offsets = {first, first + (1u << COUNTDOWN_BITS), first + (2u << COUNTDOWN_BITS)};
    return offsets;
}

// The offset of a sequence, from its Offset_Value. Zero means that the block is corrupt.
FN uint next_offset(INOUT(RepeatOffsets) offsets, uint value, bool has_literals) {
    uint choice = has_literals ? value - 1 : value;
    // Choices 0 to 3 are the first, second and third offsets, and the first minus 1. They are told apart bit
    // by bit, since compilers turn a chain of comparisons into branches, on which lanes would part.
    uint early = (choice & 1) == 0 ? offsets.first : offsets.second;
    uint late = (choice & 1) == 0 ? offsets.third : offsets.first - 1;
    uint offset = choice < 2 ? early : late;
    if (value > 3) offset = min(value - 3, OFFSET_TOO_FAR);
    if (choice >= 2) offsets.third = offsets.second;
    if (choice >= 1) offsets.second = offsets.first;
    offsets.first = offset;
    return offset;
}

// Puts `incoming` into a symbolic offset, and leaves a number as it is. `incoming` may itself be symbolic.
// An offset that would count down past zero becomes zero, which no match may have.
FN uint resolve_offset(uint offset, RepeatOffsets incoming) {
    uint which = (offset - FIRST_SYMBOLIC) >> COUNTDOWN_BITS;
    uint base = which == 0 ? incoming.first : which == 1 ? incoming.second : incoming.third;
    uint countdown = ~offset & COUNTDOWN_START;
    return offset < FIRST_SYMBOLIC ? offset : base - min(base, countdown);
}

// The effect of a block after that of the blocks before it. This is associative, so a scan can use it.
FN RepeatOffsets resolve_offsets(RepeatOffsets offsets, RepeatOffsets incoming) {
    RepeatOffsets resolved = {resolve_offset(offsets.first, incoming),
                              resolve_offset(offsets.second, incoming),
                              resolve_offset(offsets.third, incoming)};
    return resolved;
}

#endif
