// Decodes the blocks with the most sequences, which would otherwise end long after the rest. A group takes a
// block. It takes under two thirds as long over one as decode_sequences, and five times the shared memory.
//
// In: the start of the sequence queue, as far as queue_blocks has set it aside. Blocks with small tables are
// in another queue, and never come here. Out: as decode_sequences.
//
// Only stepping the three FSE states is serial, and a lone wave issues an instruction about every other
// cycle. So one lane steps with as few instructions as can be, through wide tables that leave it nothing to
// work out. Another wave does all the rest, with a lane for each sequence. They go in rounds, with a barrier
// between:
//
//                    round 0         round 1           round 2
//     stepper        notes 0-63      notes 64-127      notes 128-191
//     helping wave                   records 0-63      records 64-127
//                                    feeds the ring    feeds the ring
#include "dialect/group.h"
#include "zstd/kernels/common/block_records.h"
#include "zstd/kernels/common/offset_scan.h"
#include "zstd/kernels/common/queues.h"
#include "zstd/kernels/common/shared_length_codes.h"
#include "zstd/kernels/common/table_sources.h"

const uint ROUND_SEQUENCES = 64;
const uint STEPS_AT_ONCE = 8;  // Between two tests of the stepper's loop.

const uint RING_LANES = 1;
const uint RING_VECTORS = 2 * ROUND_SEQUENCES;

#include "zstd/kernels/common/ring_bits.h"

#include "zstd/kernels/common/wide_tables.h"

// Once fed, the ring holds the round that is being stepped and the next, however long their sequences are. So
// the stepper never has to ask. The two spare vectors allow for where in a vector the rounds start and end.
STATIC_ASSERT(2 * ROUND_SEQUENCES * SEQUENCE_PEEK_BITS <= 128 * (RING_VECTORS - 2));

// A note has the cursor at a sequence's start in its high word, and the sequence's summary in its low one.
// There is room for those of an even round and an odd one.
SHARED(u64, notes, 2 * ROUND_SEQUENCES);

FN uint note_index(uint sequence) { return sequence % (2 * ROUND_SEQUENCES); }

// The last round may step past the last sequence, through bits that mean nothing.
FN void step_round(INOUT(WideStates) states, INOUT(BitStream) bits, uint first) {
    for (uint note = note_index(first); note < note_index(first) + ROUND_SEQUENCES; note += STEPS_AT_ONCE) {
        UNROLL
        for (uint i = 0; i < STEPS_AT_ONCE; ++i) {
            // The note is stored last, since the step's loads could not move ahead of a store.
            u64 start = u64(bits.cursor) << 32 | summary_of(states);
            step_wide_states(states, bits);
            notes[note + i] = start;
        }
    }
}

// A wave fills the ring from the vector that has the cursor. It has had `fed` vectors, and the new number is
// returned.
FN uint fill_ring(BitStream bits, uint fed) {
    uint end = bits.cursor / 128 + RING_VECTORS;
    for (uint vector = fed + lane_index(); vector < end; vector += WAVE_SIZE) {
        int start = bits.end - int(16 * (vector + 1));
        put_vector(bits, vector, load_inner_vector(bits.address, bits.size, start));
        for (uint word = 0; word < 4; ++word) mend_edge_word(bits, vector, start, word);
    }
    return end;
}

// A wave stores the records of the sequences from `first` on, a lane each. Lanes at or past `end` store
// nothing. Each lane's writer starts and ends with the block's offsets and totals so far, but counts only the
// wraps of its own records.
FN void store_records(INOUT(RecordWriter) writer, BitStream bits, Address records, uint first, uint end) {
    uint index = first + lane_index();
    // Like a block, a sequence is first read for its effect on the repeat offsets, whatever they are.
    RepeatOffsets effect = symbolic_offsets();
    Sequence sequence = {0, 0, 0};
    if (index < end) {
        u64 note = notes[note_index(index)];
        bits.cursor = uint(note >> 32);
        sequence = read_sequence(symbols_of(uint(note)), bits, effect);
    }
    RepeatOffsets after = scan_offsets(effect, WAVE_SIZE, writer.repeats);
    writer.literals += wave_inclusive_add(sequence.literal_length) - sequence.literal_length;
    writer.matches_less_one += wave_inclusive_add(sequence.match_length) - sequence.match_length;
    if (index < end) {
        store64(records + u64(RECORD_BYTES * index),
                add_record(writer, sequence.literal_length, sequence.match_length, after.first));
    }
    writer.repeats = wave_read(after, WAVE_SIZE - 1);
    writer.literals = wave_read_last(writer.literals);
    writer.matches_less_one = wave_read_last(writer.matches_less_one);
}

// Whether the bitstream ends with the extra bits of the sequence `last`, whose note must still be there.
FN bool ends_exactly(BitStream bits, uint last) {
    u64 note = notes[note_index(last)];
    bits.cursor = uint(note >> 32);
    return bits_left(bits) == int(extra_bits(symbols_of(uint(note))));
}

// The whole group calls this.
FN void decode_block(DecodeArgs args, uint block, BitStream bits, uint sequences) {
    // The broadcast shows compilers that all lanes have one role.
    uint wave = wave_broadcast(wave_index(), 0);
    bool steps = wave == 0 && lane_index() == 0;
    bool helps = wave == DECODE_THREADS / WAVE_SIZE - 1;

    uint fed = helps ? fill_ring(bits, 0) : 0;
    SequenceTables tables = build_wide_tables(args, block);
    WideStates states = first_wide_states(tables, bits);
    RecordWriter writer = open_records();
    Address records = pool_share(args, block);
    RecordLimits limits = record_limits(args, block);

    bool valid = true;
    for (uint first = 0; first < sequences + ROUND_SEQUENCES; first += ROUND_SEQUENCES) {
        if (steps && first < sequences) step_round(states, bits, first);
        if (helps && first != 0) {
            uint end = min(first, sequences);
            for (uint done = first - ROUND_SEQUENCES; done < end; done += WAVE_SIZE)
                store_records(writer, bits, records, done, end);
            valid = valid && is_within(writer, limits);
            // No bit before the last of those sequences is needed again. All lanes must have read theirs.
            wave_sync_shared();
            BitStream rest = bits;
            rest.cursor = uint(notes[note_index(end - 1)] >> 32);
            fed = fill_ring(rest, fed);
        }
        group_sync_shared();
    }

    if (!helps) return;
    writer.literals_wrapped = wave_read_last(wave_inclusive_add(writer.literals_wrapped));
    writer.matches_wrapped = wave_read_last(wave_inclusive_add(writer.matches_wrapped));
    if (lane_index() != 0) return;
    if (!valid || !ends_exactly(bits, sequences - 1)) fail_item(args, FAILED_ENTROPY, block);
    close_records(args, block, writer, limits, sequences);
}

// The block at a place in the queue, if this kernel is to decode it; else NONE.
FN uint long_block(DecodeArgs args, uint place) {
    return place < args.counters.at[0].long_blocks ? queued_block(args, SEQUENCE_QUEUE, place) : NONE;
}

KERNEL(decode_long_sequences, DecodeArgs, DECODE_THREADS) {
    launch_next_early();
    stage_length_codes();
    uint block = group_broadcast(thread_index() == 0 ? long_block(args, group_index()) : 0);
    if (block == NONE) return;
    BitStream bits = open_sequence_bits(args, block, 0);
    uint stated = args.blocks.at[block].sections.sequence_count;
    group_sync_shared();
    // Taking it from thread 0 shows compilers that all threads have as many rounds.
    uint sequences = group_broadcast(bits_left(bits) < 0 ? 0 : stated);
    if (sequences != 0) {
        decode_block(args, block, bits, sequences);
    } else if (thread_index() == 0) {
        fail_item(args, FAILED_ENTROPY, block);
    }
}
