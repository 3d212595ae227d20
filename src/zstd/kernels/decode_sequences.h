// Decodes sequences. A lane takes a block, with its three tables in shared memory, which limits how many can.
// So blocks with small tables have a queue of their own, for the variant that sets SMALL_TABLES.
//
// In: a sequence queue. Out: each block's records, its decoded size, and its effect on the repeat offsets.
#include "dialect/group.h"
#include "zstd/format/length_codes.h"
#include "zstd/kernels/common/queues.h"
#include "zstd/kernels/common/records.h"
#include "zstd/kernels/common/table_sources.h"

const uint QUEUE = SMALL_TABLES != 0 ? SMALL_SEQUENCE_QUEUE : SEQUENCE_QUEUE;
const uint MOST_BLOCKS = SMALL_TABLES != 0 ? SMALL_SEQUENCE_BLOCKS : SEQUENCE_BLOCKS;
const uint TABLE_CELLS = SMALL_TABLES != 0 ? SMALL_TABLE_CELLS : 512 + 256 + 512;
const uint STAGED_VECTORS = SMALL_TABLES != 0 ? 6 : 10;
// About what the staged bits hold; the first lane to run dry waits for the rest.
const uint ROUND_SEQUENCES = 4 * STAGED_VECTORS;
const uint CELLS_PER_BLOCK = 54 + TABLE_CELLS;  // An odd number of words, which spreads over the banks.
const uint SHARED_PER_BLOCK = 2 * CELLS_PER_BLOCK + 16 * STAGED_VECTORS;
TUNED(BLOCKS_THAT_FIT, (SHARED_BYTES - 4 * LENGTH_CODES - 4) / SHARED_PER_BLOCK);
TUNED(STAGING_LANES, BLOCKS_THAT_FIT < MOST_BLOCKS ? BLOCKS_THAT_FIT : MOST_BLOCKS);
TUNED(WORKSPACE_CELLS, STAGING_LANES* CELLS_PER_BLOCK);

SHARED(uint, length_codes, LENGTH_CODES);

FN uint length_code(uint code) { return length_codes[code]; }

#include "zstd/kernels/common/shared_workspace.h"
#include "zstd/kernels/common/staged_bits.h"

#include "zstd/format/sequences.h"

const uint PAIR_PEEK_BITS = 2 * SEQUENCE_PEEK_BITS;

STATIC_ASSERT(CELLS_PER_BLOCK >= FIRST_SEQUENCE_TABLE + TABLE_CELLS);

FN FseTable build_table(DecodeArgs args, uint block, Workspace space, uint first_cell, uint table) {
    return build_sequence_table(space, first_cell, table, find_table(args, block, table));
}

struct RecordWriter {
    u64 records;
    RepeatOffsets repeats;
    uint count;
    uint literals;
    uint matches_less_one;
    uint literals_wrapped;  // Records whose total has its top bit set.
    uint matches_wrapped;
};

FN u64 next_record(INOUT(RecordWriter) writer, CodedSequence coded) {
    Sequence sequence = finish_sequence(coded, writer.repeats);
    writer.literals += sequence.literal_length;
    writer.matches_less_one += sequence.match_length;
    writer.literals_wrapped += writer.literals / RECORD_WRAP;
    writer.matches_wrapped += writer.matches_less_one / RECORD_WRAP;
    return pack_record(writer.literals, writer.matches_less_one, sequence.offset);
}

// Lanes store far apart, so each store is a request of its own. Pairs halve them, and fit the padded share.
FN void store_pair(INOUT(RecordWriter) writer, u64 first, u64 second) {
    uvec4 pair = {uint(first), uint(first >> 32), uint(second), uint(second >> 32)};
    store128(writer.records + u64(RECORD_BYTES * writer.count), pair);
    writer.count += 2;
}

FN bool decode_block(DecodeArgs args, uint block, Workspace space) {
    SequenceTables tables;
    tables.literal_length = build_table(args, block, space, FIRST_SEQUENCE_TABLE, LITERAL_LENGTH_TABLE);
    tables.offset = build_table(args, block, space, table_end(tables.literal_length), OFFSET_TABLE);
    tables.match_length = build_table(args, block, space, table_end(tables.offset), MATCH_LENGTH_TABLE);

    Sections sections = args.blocks.at[block].sections;
    BitStream bits = open_bits(args.blocks.at[block].content + sections.bitstream_at,
                               args.blocks.at[block].size - sections.bitstream_at, thread_index());
    if (bits_left(bits) < 0) return false;
    stage_bits(bits);
    SequenceReader reader = start_sequences(space, tables, bits);
    RecordWriter writer = {pool_share(args, block), symbolic_offsets(), 0, 0, NONE, 0, 0};
    uint match_limit =
        block_maximum(args.frames.at[args.blocks.at[block].frame].window) - sections.literal_count;

    // Each record is written a step late, in the time that the next step waits for its look-ups.
    CodedSequence coded = step_sequence(space, tables, reader, bits);
    uint last_pair = (sections.sequence_count - 1) & ~1u;
    bool ends_alone = sections.sequence_count % 2 == 1;
    for (;;) {
        uint round_end = min(writer.count + ROUND_SEQUENCES, last_pair);
        while (writer.count < round_end && can_peek(bits, PAIR_PEEK_BITS)) {
            CodedSequence second = step_sequence(space, tables, reader, bits);
            u64 record = next_record(writer, coded);
            coded = step_sequence(space, tables, reader, bits);
            u64 second_record = next_record(writer, second);
            store_pair(writer, record, second_record);
        }
        // The last step may pass the stream's start, so no staging can follow it.
        if (writer.count == last_pair && (ends_alone || can_peek(bits, SEQUENCE_PEEK_BITS))) {
            u64 record = next_record(writer, coded);
            u64 second_record = 0;
            if (!ends_alone) {
                coded = step_sequence(space, tables, reader, bits);
                second_record = next_record(writer, coded);
            }
            store_pair(writer, record, second_record);
        }

        // Once a round is often enough: a round cannot overflow the totals, and only stores them.
        if (writer.literals > sections.literal_count || writer.matches_less_one >= match_limit) return false;
        if (writer.count > last_pair) break;
        if (bits_left(bits) < 0) return false;
        stage_bits(bits);
    }

    args.blocks.at[block].decoded_size = sections.literal_count + writer.matches_less_one + 1;
    args.blocks.at[block].literal_wrap = sections.sequence_count - writer.literals_wrapped;
    args.blocks.at[block].match_wrap = sections.sequence_count - writer.matches_wrapped;
    args.blocks.at[block].repeats = writer.repeats;
    return sequences_ended(reader, bits);
}

KERNEL(decode_sequences, DecodeArgs, ENTROPY_THREADS) {
    for (uint code = thread_index(); code < LENGTH_CODES; code += ENTROPY_THREADS) {
        length_codes[code] = pack_length_code(code);
    }
    Workspace space = {thread_index() * CELLS_PER_BLOCK};
    for (;;) {
        uint first = group_broadcast(thread_index() == 0 ? take_places(args, QUEUE, STAGING_LANES) : 0);
        if (first >= queue_length(args, QUEUE)) break;

        uint block =
            thread_index() < STAGING_LANES ? queued_block(args, QUEUE, first + thread_index()) : NONE;
        if (block != NONE) {
            if (!decode_block(args, block, space)) fail(args, FAILED_ENTROPY, block);
        }
        group_sync_shared();
    }
}
