// Decodes sequences into records. Three lanes take a block.
//
// In: a sequence queue, but for the blocks that decode_long_sequences takes.
// Out: each block's records, its decoded size, and its effect on the repeat offsets.
//
// Stepping a block's three FSE states is serial, and sets the time of the whole stage. So the lane that steps
// does nothing else, and two more lanes serve it. Lanes of one wave would take turns, so threads i, 32 + i
// and 64 + i share the group's block i. With waves of up to 32, each role then has waves of its own.
//
// First each of the three builds one of the block's tables. Then they go in rounds, with a barrier between:
//
//     the feeder    copies the bitstream from device memory to a ring (ring_bits.h), ahead of the others
//     the stepper   steps over up to 24 sequences, and leaves a note of each one's symbols and place
//     the finisher  reads the extra bits of the sequences in the last round's notes, and stores their records
//
//                 round 1        round 2         round 3
//     feeder      feeds on       feeds on        feeds on
//     stepper     notes 0-23     notes 24-47     notes 48-71
//     finisher                   records 0-23    records 24-47
//
// No role reads what another writes in the same round. For that the notes, and the marks that tell how far
// each role has come, have two copies: one for the even rounds, and one for the odd.
//
// The tables are in shared memory, which limits how many blocks can run. So blocks with small tables have a
// queue and a variant of their own, in which more of them fit.
//
// Its variants define:
//   SMALL_TABLES  1 to work off that queue, and 0 for the other
#include "dialect/group.h"
#include "zstd/kernels/common/block_records.h"
#include "zstd/kernels/common/paired_stores.h"
#include "zstd/kernels/common/queues.h"
#include "zstd/kernels/common/shared_length_codes.h"
#include "zstd/kernels/common/table_sources.h"

const uint STEPPER = 0;
const uint FEEDER = 1;
const uint FINISHER = 2;

const uint QUEUE = SMALL_TABLES != 0 ? SMALL_SEQUENCE_QUEUE : SEQUENCE_QUEUE;
TUNED(GROUP_SHARED_BYTES, LESSER(SHARED_BYTES, TUNING(sequence_shared_bytes)));
TUNED(MOST_BLOCKS, SMALL_TABLES != 0 ? TUNING(small_sequence_blocks) : TUNING(sequence_blocks));
// No more than 16 blocks with large tables fit in 48 KiB, so more rings would only take their room.
TUNED(RING_LANES, LESSER(MOST_BLOCKS, SMALL_TABLES != 0 || GROUP_SHARED_BYTES > 48 * 1024 ? 32u : 16u));

// This many steps take longer than the feeder's loads do. The ring holds three rounds of usual sequences: the
// finisher's, the stepper's and the next. With longer ones the stepper ends its round early, or even takes no
// step. The feeder then catches up, and a full ring always holds STEPS_AT_ONCE of the longest sequences.
const uint ROUND_SEQUENCES = 24;
const uint RING_VECTORS = 16;
const uint STEPS_AT_ONCE = 4;  // Between two tests of the stepper's loop.
const uint NOTE_HALFWORDS = 2;
// A block's workspace starts with the probabilities that its tables are built from, whose place the notes
// then take. The tables follow. It comes to an odd number of words, which spreads the blocks over the banks.
const uint TABLES_AT = SEQUENCE_SYMBOLS + 1;
const uint BLOCK_HALFWORDS = TABLES_AT + (SMALL_TABLES != 0 ? SMALL_TABLE_HALFWORDS : 512 + 256 + 512);

#include "zstd/kernels/common/ring_bits.h"

// A group takes as many blocks as have room beside its other shared memory: the rings, the three arrays of
// marks, the length codes, and three words for last_busy_rounds and group_broadcast().
TUNED(OTHER_SHARED_BYTES, 4 * ((RING_WORDS + 4 + 3 * 2) * RING_LANES + LENGTH_CODES + 3));
TUNED(BLOCKS_THAT_FIT, (GROUP_SHARED_BYTES - OTHER_SHARED_BYTES) / (2 * BLOCK_HALFWORDS));
TUNED(GROUP_BLOCKS, LESSER(BLOCKS_THAT_FIT, RING_LANES));
TUNED(WORKSPACE_HALFWORDS, GROUP_BLOCKS* BLOCK_HALFWORDS);

#include "zstd/kernels/common/shared_workspace.h"

#include "zstd/format/sequences.h"

STATIC_ASSERT(TABLES_AT >= 2 * ROUND_SEQUENCES * NOTE_HALFWORDS && ROUND_SEQUENCES % STEPS_AT_ONCE == 0);
STATIC_ASSERT(BLOCK_HALFWORDS % 4 == 2);
TUNED_ASSERT(GROUP_BLOCKS >= LESSER(LEAST_SEQUENCE_ROOM, MOST_BLOCKS));

// The marks: how far each block's stepper and feeder had come at the end of the last even round, and of the
// last odd one.
SHARED(uint, stepped_counts, 2 * RING_LANES);
SHARED(uint, stepped_cursors, 2 * RING_LANES);
SHARED(uint, fed_vectors, 2 * RING_LANES);
// The last even and the last odd round in which any stepper of the group had work.
SHARED(uint, last_busy_rounds, 2);

FN uint block_in_group() { return thread_index() % ENTROPY_THREADS; }
FN uint mark_index(uint round) { return round % 2 * RING_LANES + block_in_group(); }

// All lanes use the group's whole workspace, with their block's start added to the tables' origins
// beforehand. That saves an addition in every look-up.
FN Workspace whole_workspace() {
    Workspace space = {0};
    return space;
}
FN uint own_start() { return block_in_group() * BLOCK_HALFWORDS; }

// A lane's view of its block.
struct Task {
    uint sequences;  // 0 if the lane has no block.
    SequenceTables tables;
    BitStream bits;
    uint done;  // Sequences that it has stepped over or finished; for the feeder, vectors fed.
};

// Opens the block's bitstream, and builds one of its three tables. Roles and tables are both numbered 0 to 2,
// and each role takes the table with its own number.
FN Task open_task(DecodeArgs args, uint block, uint role) {
    Task task = {0, {{0, 0}, {0, 0}, {0, 0}}, {NULL_ADDRESS, 0, 0, 0, 0}, 0};
    if (block == NONE) return task;
    uint sequences = args.blocks.at[block].sections.sequence_count;
    task.bits = open_sequence_bits(args, block, block_in_group());
    if (bits_left(task.bits) < 0) {
        fail_item(args, FAILED_ENTROPY, block);
        return task;
    }
    task.sequences = sequences;
    TableSource literal_length = find_table(args, block, LITERAL_LENGTH_TABLE);
    TableSource offset = find_table(args, block, OFFSET_TABLE);
    TableSource match_length = find_table(args, block, MATCH_LENGTH_TABLE);
    task.tables = lay_out_tables(own_start() + TABLES_AT, literal_length, offset, match_length);
    TableSource own = literal_length;
    if (role == OFFSET_TABLE) own = offset;
    if (role == MATCH_LENGTH_TABLE) own = match_length;
    build_sequence_table(whole_workspace(), own_start(), task.tables, role, own);
    return task;
}

FN uint note_at(uint round, uint index) {
    return own_start() + NOTE_HALFWORDS * (round % 2 * ROUND_SEQUENCES + index);
}

// A note is two halfwords. It keeps just enough of the cursor to find the sequence's bits in the ring.
//
//     | 4 bits of no use | match length symbol: 6 | literal length symbol: 6 |
//     | cursor: 11 | offset symbol: 5 |
const uint NOTED_CURSOR_BITS = 11;
const uint OFFSET_SYMBOL_BITS = 16 - NOTED_CURSOR_BITS;
STATIC_ASSERT(32 * RING_WORDS <= 1u << NOTED_CURSOR_BITS);

FN void write_note(uint note, uint cursor, SequenceStates states) {
    store_halfword_pair(note, (states.match_length << FSE_SYMBOL_BITS) + fse_symbol(states.literal_length),
                        (cursor << OFFSET_SYMBOL_BITS) + fse_symbol(states.offset));
}

// States of which only the symbols are right, which is all that read_sequence() looks at.
FN SequenceStates noted_symbols(uint note) {
    uint lengths = halfword(whole_workspace(), note);
    SequenceStates states = {lengths, low_bits(halfword(whole_workspace(), note + 1), OFFSET_SYMBOL_BITS),
                             lengths >> FSE_SYMBOL_BITS};
    return states;
}

FN BitStream noted_bits(Task task, uint note) {
    task.bits.cursor = halfword(whole_workspace(), note + 1) >> OFFSET_SYMBOL_BITS;
    return task.bits;
}

// The stepper's round. False if it has reached the last sequence, and the bitstream does not end with that.
FN bool step_round(INOUT(Task) task, INOUT(SequenceStates) states, uint round) {
    uint first = task.done;
    uint end = min(first + ROUND_SEQUENCES, task.sequences);
    uint vectors = fed_vectors[mark_index(round - 1)];
    uint note = note_at(round, 0);
    for (; task.done < end && can_peek(task.bits, vectors, STEPS_AT_ONCE * SEQUENCE_PEEK_BITS);
         task.done += STEPS_AT_ONCE) {
        UNROLL
        for (uint i = 0; i < STEPS_AT_ONCE; ++i, note += NOTE_HALFWORDS) {
            // The note is written last, since the step's loads could not move ahead of a store.
            uint cursor = task.bits.cursor;
            SequenceStates before = states;
            step_states(whole_workspace(), task.tables, states, task.bits);
            write_note(note, cursor, before);
        }
    }
    if (task.done < task.sequences) return true;

    // The loop may have stepped past the last sequence, through bits that mean nothing. That sequence's note
    // tells how many bits were left at its start.
    uint last = note_at(round, task.sequences - 1 - first);
    uint skipped_since = low_bits(task.bits.cursor - noted_bits(task, last).cursor, NOTED_CURSOR_BITS);
    return bits_left(task.bits) + int(skipped_since) == int(extra_bits(noted_symbols(last)));
}

FN u64 next_record(Task task, uint note, INOUT(RecordWriter) writer) {
    Sequence sequence = read_sequence(noted_symbols(note), noted_bits(task, note), writer.repeats);
    return add_record(writer, sequence.literal_length, sequence.match_length, sequence.offset);
}

// The finisher's work on the notes of `round`. Lanes store far apart, so each store is a request of its own
// to memory; two records to a vector halve those. `held` is for store_paired().
FN void finish_round(INOUT(Task) task, INOUT(RecordWriter) writer, INOUT(uvec4) held, Address records,
                     uint round) {
    uint end = min(stepped_counts[mark_index(round)], task.sequences);
    uint note = note_at(round, 0);
    for (; task.done + 2 <= end; task.done += 2, note += 2 * NOTE_HALFWORDS) {
        u64 first = next_record(task, note, writer);
        u64 second = next_record(task, note + NOTE_HALFWORDS, writer);
        uvec4 pair = {uint(first), uint(first >> 32), uint(second), uint(second >> 32)};
        store_paired(held, records + u64(RECORD_BYTES * task.done), pair, task.done == 0,
                     task.done + 4 > task.sequences);
    }
    if (task.done < end) store64(records + u64(RECORD_BYTES * task.done++), next_record(task, note, writer));
}

// The whole group calls this, each lane with its block or NONE. `round` goes on counting from the last call,
// so that what is left in last_busy_rounds never matches a new round.
FN void decode_blocks(DecodeArgs args, uint block, INOUT(uint) round) {
    uint role = thread_index() / ENTROPY_THREADS;
    Task task = open_task(args, block, role);
    bool has_task = task.sequences != 0;
    if (has_task && role == FEEDER) {  // It fills the ring, and leaves the marks of a round before the first.
        while (task.done < RING_VECTORS) task.done = feed_ring(task.bits, task.done);
        fed_vectors[mark_index(round - 1)] = task.done;
        stepped_counts[mark_index(round - 1)] = 0;
        stepped_cursors[mark_index(round - 1)] = task.bits.cursor;
    }
    group_sync_shared();

    SequenceStates states = {0, 0, 0};
    if (has_task && role == STEPPER) states = first_states(whole_workspace(), task.tables, task.bits);
    RecordWriter writer = open_records();
    Address records = NULL_ADDRESS;
    RecordLimits limits = {0, 0};
    uvec4 held = {0, 0, 0, 0};
    if (has_task && role == FINISHER) {
        records = pool_share(args, block);
        limits = record_limits(args, block);
    }

    // The rounds end with the first in which no stepper had work, since the finishers have then caught up.
    bool valid = true;
    do {
        if (has_task && role == STEPPER) {
            if (task.done < task.sequences) {
                store_shared_relaxed(last_busy_rounds[round % 2], round);
                valid = step_round(task, states, round);
            }
            stepped_counts[mark_index(round)] = task.done;
            stepped_cursors[mark_index(round)] = task.bits.cursor;
        } else if (has_task && role == FEEDER) {
            // It must not overwrite the bits that the finisher is reading now, which start where the stepper
            // was two barriers ago. Taking the stepper's cursor only after feeding makes its own that old.
            task.done = feed_ring(task.bits, task.done);
            fed_vectors[mark_index(round)] = task.done;
            task.bits.cursor = stepped_cursors[mark_index(round - 1)];
        } else if (has_task && stepped_counts[mark_index(round - 1)] > task.done) {  // The finisher.
            finish_round(task, writer, held, records, round - 1);
            valid = valid && is_within(writer, limits);
        }
        group_sync_shared();
        ++round;
    } while (per_lane(last_busy_rounds[(round - 1) % 2]) == round - 1);

    if (!valid) fail_item(args, FAILED_ENTROPY, block);
    // Through WGSL and HLSL, NVIDIA's compiler makes the rounds a quarter slower if this is a plain `if`.
    if (!has_task || role != FINISHER) return;
    close_records(args, block, writer, limits, task.sequences);
}

KERNEL(decode_sequences, DecodeArgs, SEQUENCE_TABLES* ENTROPY_THREADS) {
    if (SMALL_TABLES == 0) launch_next_early();  // The other variant is the last of its stage.
    if (group_index() * GROUP_BLOCKS >= queue_length(args, QUEUE)) return;
    stage_length_codes();
    if (thread_index() < 2) last_busy_rounds[thread_index()] = 0;
    uint round = 1;
    for (;;) {
        uint first = group_broadcast(thread_index() == 0 ? take_places(args, QUEUE, GROUP_BLOCKS) : 0);
        if (first >= queue_length(args, QUEUE)) break;
        decode_blocks(
            args,
            block_in_group() < GROUP_BLOCKS ? queued_block(args, QUEUE, first + block_in_group()) : NONE,
            round);
    }
}
