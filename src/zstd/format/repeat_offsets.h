// The three repeat offsets (RFC 8878, 3.1.1.5), in a form that lets blocks be decoded in any order.
//
// A block that does not know the offsets it starts from uses symbols for them: "incoming offset k, minus n".
// A symbol counts down like a number, so the update rule needs no special case, and the offsets that a block
// ends with describe its whole effect.
// resolve_offset() fills the symbols in once the incoming ones are known.
#ifndef ZLANE_ZSTD_FORMAT_REPEAT_OFFSETS_H
#define ZLANE_ZSTD_FORMAT_REPEAT_OFFSETS_H

#include "zstd/format/frames.h"

const uint OFFSET_TOO_FAR = MAX_WINDOW + 1;  // Stands for every offset that no window allows.

// A symbol is FIRST_SYMBOL + (k << COUNTDOWN_BITS) + COUNTDOWN_START - n.
const uint FIRST_SYMBOL = 0xC0000000u;
const uint COUNTDOWN_BITS = 28;  // Room for 6,000 blocks of nothing but "offset 1, minus 1".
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
    uint first = FIRST_SYMBOL + COUNTDOWN_START;
    RepeatOffsets offsets = {first, first + (1u << COUNTDOWN_BITS), first + (2u << COUNTDOWN_BITS)};
    return offsets;
}

// The offset of a sequence, from its Offset_Value. Zero means that the block is corrupt.
FN uint next_offset(INOUT(RepeatOffsets) offsets, uint value, bool has_literals) {
    uint choice = has_literals ? value - 1 : value;
    // By its bits: compilers make branches of a chain of comparisons.
    uint early = (choice & 1) == 0 ? offsets.first : offsets.second;
    uint late = (choice & 1) == 0 ? offsets.third : offsets.first - 1;
    uint offset = choice < 2 ? early : late;
    if (value > 3) offset = min(value - 3, OFFSET_TOO_FAR);
    if (choice >= 2) offsets.third = offsets.second;
    if (choice >= 1) offsets.second = offsets.first;
    offsets.first = offset;
    return offset;
}

// `incoming` may itself be symbolic. An offset that counts down past zero stays zero.
FN uint resolve_offset(uint offset, RepeatOffsets incoming) {
    uint which = (offset - FIRST_SYMBOL) >> COUNTDOWN_BITS;
    uint base = which == 0 ? incoming.first : which == 1 ? incoming.second : incoming.third;
    uint countdown = ~offset & COUNTDOWN_START;
    return offset < FIRST_SYMBOL ? offset : base - min(base, countdown);
}

// Associative, so a scan over blocks can use it.
FN RepeatOffsets resolve_offsets(RepeatOffsets offsets, RepeatOffsets incoming) {
    RepeatOffsets resolved = {resolve_offset(offsets.first, incoming),
                              resolve_offset(offsets.second, incoming),
                              resolve_offset(offsets.third, incoming)};
    return resolved;
}

#endif
