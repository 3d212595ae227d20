// The bitstream of a sequences section (RFC 8878, 3.1.1.3.2). Each sequence takes these bits, in this order:
//
//     | extra bits: offset, match length, literal length | state bits: literal length, match length, offset |
//
// The three states tell how many there are of each. So step_states() can go on to the next sequence without
// looking at the extra bits, and read_sequence() can read those later, on another lane.
//
// The includer defines:
//   Workspace and its functions  see workspace.h
//   BitStream and its functions  see huffman.h
//   uint length_code(uint code)  pack_length_code(code), from wherever that is fastest
#ifndef ZLANE_ZSTD_FORMAT_SEQUENCES_H
#define ZLANE_ZSTD_FORMAT_SEQUENCES_H

#include "zstd/format/length_codes.h"
#include "zstd/format/repeat_offsets.h"
#include "zstd/format/sequence_tables.h"

// What a step peeks at: up to 31 extra bits for the offset, 16 for each length, and a word for the states.
const uint SEQUENCE_PEEK_BITS = 96;

// The table entries of the three states that a sequence starts from.
struct SequenceStates {
    uint literal_length;
    uint offset;
    uint match_length;
};

FN SequenceStates first_states(Workspace space, SequenceTables tables, INOUT(BitStream) bits) {
    uint upcoming = peek32(bits, 0);
    uint literal_length = fse_first_state(tables.literal_length, upcoming);
    uint offset = fse_first_state(tables.offset, upcoming << tables.literal_length.log);
    uint match_length =
        fse_first_state(tables.match_length, upcoming << (tables.literal_length.log + tables.offset.log));
    skip_bits(bits, tables.literal_length.log + tables.offset.log + tables.match_length.log);
    SequenceStates states = {fse_entry(space, tables.literal_length, literal_length),
                             fse_entry(space, tables.offset, offset),
                             fse_entry(space, tables.match_length, match_length)};
    return states;
}

// The extra bits of the two lengths together, which are at most 32.
FN uint length_bits(SequenceStates states) {
    return literal_length_bits(int(fse_symbol(states.literal_length))) +
           match_length_bits(int(fse_symbol(states.match_length)));
}

// All the extra bits of a sequence. An offset's code is its number of them. No state bits follow the last
// sequence, so its extra bits must end the bitstream.
FN uint extra_bits(SequenceStates states) { return fse_symbol(states.offset) + length_bits(states); }

// The sequence whose extra bits start at `bits`. It looks only at the symbols in `states`.
FN Sequence read_sequence(SequenceStates states, BitStream bits, INOUT(RepeatOffsets) repeats) {
    uint offset_bits = fse_symbol(states.offset);
    uint offset_upcoming = peek32(bits, 0);
    uint upcoming = shift_in(offset_upcoming, peek32(bits, 1), offset_bits);
    uint match = length_code(FIRST_MATCH_LENGTH_CODE + fse_symbol(states.match_length));
    uint literal = length_code(fse_symbol(states.literal_length));
    uint match_length = (match >> 8) + high_bits(upcoming, match);
    uint literal_length = (literal >> 8) + high_bits(upcoming << (match & 31), literal);
    uint offset = next_offset(repeats, shift_in(1, offset_upcoming, offset_bits), literal_length != 0);
    Sequence sequence = {literal_length, match_length, offset};
    return sequence;
}

// Passes over a sequence and steps to the next, without a branch.
FN void step_states(Workspace space, SequenceTables tables, INOUT(SequenceStates) states,
                    INOUT(BitStream) bits) {
    // These peeks do not depend on the states, so they overlap the last step's look-ups.
    uint first = peek32(bits, 0);
    uint second = peek32(bits, 1);
    uint third = peek32(bits, 2);
    uint offset_bits = fse_symbol(states.offset);
    u64 rest = u64(shift_in(first, second, offset_bits)) << 32 | shift_in(second, third, offset_bits);
    uint upcoming = uint(rest << length_bits(states) >> 32);  // The state bits.

    uint literal_step = fse_step_bits(tables.literal_length, states.literal_length);
    uint match_step = fse_step_bits(tables.match_length, states.match_length);
    uint offset_step = fse_step_bits(tables.offset, states.offset);
    uint literal_state = fse_next_state(states.literal_length, upcoming, literal_step);
    uint match_state = fse_next_state(states.match_length, upcoming << literal_step, match_step);
    uint offset_state = fse_next_state(states.offset, upcoming << (literal_step + match_step), offset_step);
    skip_bits(bits, extra_bits(states) + literal_step + match_step + offset_step);
    states.literal_length = fse_entry(space, tables.literal_length, literal_state);
    states.match_length = fse_entry(space, tables.match_length, match_state);
    states.offset = fse_entry(space, tables.offset, offset_state);
}

#endif
