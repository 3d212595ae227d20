// Decodes sequences. Each block has its three tables in shared memory, which limits how many blocks can run.
// So blocks with small tables have a queue of their own, for the variant that sets SMALL_TABLES.
//
// Stepping a block's states is serial, and sets the time. So three lanes in different waves share a block,
// and the one that steps does nothing else. Each builds a table, and then they go in rounds:
//   the feeder    copies the stream to a ring, for later rounds;
//   the stepper   steps, and notes the symbols and the cursor of each sequence;
//   the finisher  turns the notes of the round before into records.
//
// In: a sequence queue. Out: each block's records, its decoded size, and its effect on the repeat offsets.
#include "dialect/group.h"
#include "zstd/format/length_codes.h"
#include "zstd/kernels/common/queues.h"
#include "zstd/kernels/common/records.h"
#include "zstd/kernels/common/table_sources.h"

const uint STEPPER = 0;
const uint FEEDER = 1;
const uint FINISHER = 2;

const uint QUEUE = SMALL_TABLES != 0 ? SMALL_SEQUENCE_QUEUE : SEQUENCE_QUEUE;
TUNED(GROUP_SHARED_BYTES, LESSER(SHARED_BYTES, TUNING(sequence_shared_bytes)));
TUNED(MOST_BLOCKS, SMALL_TABLES != 0 ? TUNING(small_sequence_blocks) : TUNING(sequence_blocks));
// No more than 16 blocks with large tables fit in 48 KiB, so more rings would only take their room.
TUNED(RING_LANES, LESSER(MOST_BLOCKS, SMALL_TABLES != 0 || GROUP_SHARED_BYTES > 48 * 1024 ? 32u : 16u));

// A round outlasts the feeder's loads, and the ring holds three rounds of usual sequences.
const uint ROUND_SEQUENCES = 24;
const uint STEPS_AT_ONCE = 4;
const uint NOTE_CELLS = 2;
// A block's cells: the probabilities, whose place the notes of two rounds then take; and the tables.
// They come to an odd number of words, which spreads over the banks.
const uint FIRST_TABLE_CELL = SEQUENCE_SYMBOLS + 1;
const uint CELLS_PER_BLOCK = FIRST_TABLE_CELL + (SMALL_TABLES != 0 ? SMALL_TABLE_CELLS : 512 + 256 + 512);

#include "zstd/kernels/common/ring_bits.h"

// The ring, the three arrays of marks, and the small arrays below and of dialect/group.h.
TUNED(OTHER_SHARED_BYTES, 4 * ((RING_WORDS + 4 + 3 * 2) * RING_LANES + LENGTH_CODES + 3));
TUNED(BLOCKS_THAT_FIT, (GROUP_SHARED_BYTES - OTHER_SHARED_BYTES) / (2 * CELLS_PER_BLOCK));
TUNED(GROUP_BLOCKS, LESSER(BLOCKS_THAT_FIT, RING_LANES));
TUNED(WORKSPACE_CELLS, GROUP_BLOCKS* CELLS_PER_BLOCK);

SHARED(uint, length_codes, LENGTH_CODES);

FN uint length_code(uint code) { return length_codes[code]; }

#include "zstd/kernels/common/shared_workspace.h"

#include "zstd/format/sequences.h"

STATIC_ASSERT(FIRST_TABLE_CELL >= 2 * ROUND_SEQUENCES * NOTE_CELLS && ROUND_SEQUENCES % STEPS_AT_ONCE == 0);
STATIC_ASSERT(CELLS_PER_BLOCK % 4 == 2);
TUNED_ASSERT(GROUP_BLOCKS >= LESSER(LEAST_SEQUENCE_ROOM, MOST_BLOCKS));

// What each block had reached at the end of the last even round, and of the last odd one.
SHARED(uint, stepped_counts, 2 * RING_LANES);
SHARED(uint, stepped_cursors, 2 * RING_LANES);
SHARED(uint, fed_vectors, 2 * RING_LANES);
SHARED(uint, last_busy_rounds, 2);

FN uint slot() { return thread_index() % ENTROPY_THREADS; }
FN uint round_slot(uint round) { return round % 2 * RING_LANES + slot(); }

// Cells are numbered across the group, and tables know where they are: that saves each look-up an addition.
FN Workspace all_cells() {
    Workspace space = {0};
    return space;
}
FN uint first_own_cell() { return slot() * CELLS_PER_BLOCK; }

// A lane's view of its block.
struct Task {
    uint sequences;  // 0 if the lane has no block.
    SequenceTables tables;
    BitStream bits;
    uint done;  // Sequences, or the feeder's vectors.
};

// Builds the table that has the role's number.
FN Task open_task(DecodeArgs args, uint block, uint role) {
    Task task = {0, {{0, 0}, {0, 0}, {0, 0}}, {NO_ADDRESS, 0, 0, 0, 0}, 0};
    if (block == NONE) return task;
    Sections sections = args.blocks.at[block].sections;
    task.bits = open_bits(args.blocks.at[block].content + sections.bitstream_at,
                          args.blocks.at[block].size - sections.bitstream_at, slot());
    if (bits_left(task.bits) < 0) {
        fail(args, FAILED_ENTROPY, block);
        return task;
    }
    task.sequences = sections.sequence_count;
    TableSource literal_length = find_table(args, block, LITERAL_LENGTH_TABLE);
    TableSource offset = find_table(args, block, OFFSET_TABLE);
    TableSource match_length = find_table(args, block, MATCH_LENGTH_TABLE);
    task.tables = lay_out_tables(first_own_cell() + FIRST_TABLE_CELL, literal_length, offset, match_length);
    TableSource own = literal_length;
    if (role == OFFSET_TABLE) own = offset;
    if (role == MATCH_LENGTH_TABLE) own = match_length;
    build_sequence_table(all_cells(), first_own_cell(), task.tables, role, own);
    return task;
}

FN uint note_cell(uint round, uint index) {
    return first_own_cell() + NOTE_CELLS * (round % 2 * ROUND_SEQUENCES + index);
}

// A note has the three symbols, and enough of the cursor to find its place in the ring.
const uint NOTED_CURSOR_BITS = 11;
const uint OFFSET_SYMBOL_BITS = 16 - NOTED_CURSOR_BITS;
STATIC_ASSERT(32 * RING_WORDS <= 1u << NOTED_CURSOR_BITS);

FN void write_note(Task task, uint note, SequenceStates states) {
    set_cell(all_cells(), note, (states.match_length << FSE_SYMBOL_BITS) + fse_symbol(states.literal_length));
    set_cell(all_cells(), note + 1, (task.bits.cursor << OFFSET_SYMBOL_BITS) + fse_symbol(states.offset));
}

FN SequenceStates noted_symbols(uint note) {
    uint lengths = cell(all_cells(), note);
    SequenceStates states = {lengths, low_bits(cell(all_cells(), note + 1), OFFSET_SYMBOL_BITS),
                             lengths >> FSE_SYMBOL_BITS};
    return states;
}

FN BitStream noted_bits(Task task, uint note) {
    task.bits.cursor = cell(all_cells(), note + 1) >> OFFSET_SYMBOL_BITS;
    return task.bits;
}

// It may step past the last sequence. False if the stream does not end with its last sequence.
FN bool step_round(INOUT(Task) task, INOUT(SequenceStates) states, uint round) {
    uint first = task.done;
    uint end = min(first + ROUND_SEQUENCES, task.sequences);
    uint vectors = fed_vectors[round_slot(round - 1)];
    uint note = note_cell(round, 0);
    for (; task.done < end && can_peek(task.bits, vectors, STEPS_AT_ONCE * SEQUENCE_PEEK_BITS);
         task.done += STEPS_AT_ONCE) {
        UNROLL
        for (uint i = 0; i < STEPS_AT_ONCE; ++i, note += NOTE_CELLS) {
            write_note(task, note, states);
            step_states(all_cells(), task.tables, states, task.bits);
        }
    }
    if (task.done < task.sequences) return true;

    uint last = note_cell(round, task.sequences - 1 - first);
    uint skipped_since = low_bits(task.bits.cursor - noted_bits(task, last).cursor, NOTED_CURSOR_BITS);
    return bits_left(task.bits) + int(skipped_since) == int(extra_bits(noted_symbols(last)));
}

FN u64 next_record(Task task, uint note, INOUT(RecordWriter) writer) {
    Sequence sequence = read_sequence(noted_symbols(note), noted_bits(task, note), writer.repeats);
    return add_record(writer, sequence.literal_length, sequence.match_length, sequence.offset);
}

// Lanes store far apart, so each store is a request of its own. Pairs halve them.
FN void finish_round(INOUT(Task) task, INOUT(RecordWriter) writer, Address records, uint round) {
    uint end = min(stepped_counts[round_slot(round)], task.sequences);
    uint note = note_cell(round, 0);
    for (; task.done + 2 <= end; task.done += 2, note += 2 * NOTE_CELLS) {
        u64 first = next_record(task, note, writer);
        u64 second = next_record(task, note + NOTE_CELLS, writer);
        uvec4 pair = {uint(first), uint(first >> 32), uint(second), uint(second >> 32)};
        store128(records + u64(RECORD_BYTES * task.done), pair);
    }
    if (task.done < end) store64(records + u64(RECORD_BYTES * task.done++), next_record(task, note, writer));
}

// For the whole group. Rounds are numbered on from one turn to the next.
FN void decode_blocks(DecodeArgs args, uint block, INOUT(uint) round) {
    uint role = thread_index() / ENTROPY_THREADS;
    Task task = open_task(args, block, role);
    bool has_task = task.sequences != 0;
    if (has_task && role == FEEDER) {
        while (task.done < RING_VECTORS) task.done = feed_ring(task.bits, task.done);
        fed_vectors[round_slot(round - 1)] = task.done;
        stepped_counts[round_slot(round - 1)] = 0;
        stepped_cursors[round_slot(round - 1)] = task.bits.cursor;
    }
    group_sync_shared();

    SequenceStates states = {0, 0, 0};
    if (has_task && role == STEPPER) states = first_states(all_cells(), task.tables, task.bits);
    RecordWriter writer = open_records();
    Address records = NO_ADDRESS;
    uint literal_count = 0;
    uint match_limit = 0;
    if (has_task && role == FINISHER) {
        records = pool_share(args, block);
        literal_count = args.blocks.at[block].sections.literal_count;
        match_limit = block_maximum(args.frames.at[args.blocks.at[block].frame].window) - literal_count;
    }

    bool valid = true;
    do {
        if (has_task && role == STEPPER) {
            if (task.done < task.sequences) {
                store_shared_relaxed(last_busy_rounds[round % 2], round);
                valid = step_round(task, states, round);
            }
            stepped_counts[round_slot(round)] = task.done;
            stepped_cursors[round_slot(round)] = task.bits.cursor;
        } else if (has_task && role == FEEDER) {
            // Its cursor is a round late, and so where the finisher starts.
            task.done = feed_ring(task.bits, task.done);
            fed_vectors[round_slot(round)] = task.done;
            task.bits.cursor = stepped_cursors[round_slot(round - 1)];
        } else if (has_task && stepped_counts[round_slot(round - 1)] > task.done) {
            finish_round(task, writer, records, round - 1);
            // Once a round is often enough: a round cannot overflow the totals, and only stores them.
            valid = valid && writer.literals <= literal_count && writer.matches_less_one < match_limit;
        }
        group_sync_shared();
        ++round;
    } while (per_lane(last_busy_rounds[(round - 1) % 2]) == round - 1);

    if (!valid) fail(args, FAILED_ENTROPY, block);
    if (!has_task || role != FINISHER) return;
    args.blocks.at[block].decoded_size = literal_count + writer.matches_less_one + 1;
    args.blocks.at[block].literal_wrap = task.sequences - writer.literals_wrapped;
    args.blocks.at[block].match_wrap = task.sequences - writer.matches_wrapped;
    args.blocks.at[block].repeats = writer.repeats;
}

KERNEL(decode_sequences, DecodeArgs, SEQUENCE_TABLES* ENTROPY_THREADS) {
    if (group_index() * GROUP_BLOCKS >= queue_length(args, QUEUE)) return;
    if (thread_index() < LENGTH_CODES) length_codes[thread_index()] = pack_length_code(thread_index());
    if (thread_index() < 2) last_busy_rounds[thread_index()] = 0;
    uint round = 1;
    for (;;) {
        uint first = group_broadcast(thread_index() == 0 ? take_places(args, QUEUE, GROUP_BLOCKS) : 0);
        if (first >= queue_length(args, QUEUE)) break;
        decode_blocks(args, slot() < GROUP_BLOCKS ? queued_block(args, QUEUE, first + slot()) : NONE, round);
    }
}
