// Decodes the long Huffman-coded literals of a small batch. A group takes a block, and 32 lanes share each of
// its four bitstreams, which one lane would take over a millisecond for.
//
// In: the literal queue. Out: the literals of those blocks, in their shares of the pool.
//
// Each lane gets an equal share of the bitstream, but cannot know where in that the first code starts. It can
// guess well, though. A decoder that starts in the middle of a code reads a few wrong ones, and sooner or
// later ends one where a true code ends. From there on it is right. So each lane takes a run-up:
//
//     true codes     |   |    |  |     |   |  |    |   |     |  |    |
//     shares         [ lane 0            )[ lane 1              )[ lane 2 ...
//     lane 1's run-up       |  |    |  |   |                                  in step from its fourth code
//     lane 1's count                       |  |    |   |     |  |    |
//                                          entry                     exit
//
// A guess is never trusted. Lane 0's entry is true, and each other lane's is if it is the exit of the lane
// before. Lanes for which that does not hold count again from there, until it holds for all. Each round
// settles at least one more lane, so at worst they take as long as one lane would alone. The counts then say
// where each lane's literals go, and it decodes them a second time to store them.
#include "dialect/group.h"
#include "zstd/kernels/common/group_min.h"

const uint GROUP_BLOCKS = 1;
const uint STAGING_LANES = DECODE_THREADS;

#include "zstd/kernels/common/literal_streams.h"

STATIC_ASSERT(MIN_LONG_LITERALS > 1023);  // The most in one bitstream alone, so these blocks have four.
const uint STREAM_LANES = DECODE_THREADS / 4;
const uint RUN_UP_CODES = 100;  // Of the longest length. Codes of nearly equal lengths need that many.

// For each lane. Places in a bitstream are the number of bits left, so they fall as it is read.
SHARED(int, exits, DECODE_THREADS);
SHARED(uint, counts, DECODE_THREADS);

FN BitStream bits_from(BitStream bits, int place) {
    bits.top = place;
    bits.cursor = 0;
    return bits;
}

// Steps over the codes that start above `stop`, and returns their number. `stop` is not negative.
FN uint count_codes(Workspace space, HuffmanTable table, INOUT(BitStream) bits, int stop) {
    uint count = 0;
    while (bits_left(bits) > stop) {
        stage_bits(bits);
        uint upcoming = peek32(bits, 0);
        for (; bits_left(bits) > stop + int(3 * MAX_CODE_BITS) && can_peek(bits, 96); count += 4)
            decode_four_literals(space, table, bits, upcoming);
        for (; bits_left(bits) > stop && can_peek(bits, 96); ++count) decode_literal(space, table, bits);
    }
    return count;
}

// The whole group calls this. `log` is the length of the longest code.
FN void decode_streams(DecodeArgs args, uint block, Workspace space, HuffmanTable table, uint log) {
    uint lane = thread_index() % STREAM_LANES;
    Sections sections = args.blocks.at[block].sections;
    LiteralStream stream = stream_of(args.blocks.at[block].content, sections, thread_index() / STREAM_LANES);
    BitStream bits = open_bits(stream.address, stream.size, thread_index());
    // A bitstream that has no tree, or more bits than its literals could take, is treated like one without
    // its marker: it has no codes, and fails. So damage cannot make the counting much longer than decoding.
    if (log == 0 || bits_left(bits) > int(stream.count * log)) bits = bits_from(bits, -1);

    // If all codes have one length, as in hexadecimal text, a decoder that is out of step stays so. Shares
    // and run-ups are multiples of the longest length, so that it then starts in step.
    int top = bits_left(bits);
    int share_bits = int((uint(max(top, 0)) / (STREAM_LANES * max(log, 1u)) + 1) * log);
    int start = top - int(lane) * share_bits;
    int stop = max(start - share_bits, 0);

    bits = bits_from(bits, min(start + int(RUN_UP_CODES * log), top));
    count_codes(space, table, bits, max(start, 0));
    int entry = bits_left(bits);

    bool is_stale = true;
    uint first_stale = 0;
    while (first_stale != NONE) {
        if (is_stale) {
            bits = bits_from(bits, entry);
            counts[thread_index()] = count_codes(space, table, bits, stop);
            exits[thread_index()] = bits_left(bits);
        }
        group_sync_shared();
        is_stale = lane != 0 && exits[thread_index() - 1] != entry;
        if (is_stale) entry = exits[thread_index() - 1];
        first_stale = group_min(is_stale ? thread_index() : NONE);
    }

    uint first_thread = thread_index() - lane;
    uint before = 0;
    uint total = 0;
    for (uint other = 0; other < STREAM_LANES; ++other) {
        if (other == lane) before = total;
        total += counts[first_thread + other];
    }
    if (total == stream.count && exits[first_thread + STREAM_LANES - 1] == 0) {
        Address target = pool_share(args, block) + record_bytes(sections) + stream.first + before;
        store_literals(space, table, bits_from(bits, entry), target, counts[thread_index()]);
    } else {
        fail_item(args, FAILED_ENTROPY, block);
    }
}

// The block at a place in the queue, if this kernel is to decode it; else NONE.
FN uint long_block(DecodeArgs args, uint place) {
    uint block = queued_block(args, LITERAL_QUEUE, place);
    return block != NONE && has_long_literals(args, block) ? block : NONE;
}

KERNEL(decode_long_literals, DecodeArgs, DECODE_THREADS) {
    launch_next_early();
    Workspace space = {0};
    SymbolList sorted = {0};
    uint block = group_broadcast(thread_index() == 0 ? long_block(args, group_index()) : 0);
    if (block == NONE) return;
    if (thread_index() == 0) set_halfword(space, LOG_AT, read_tree(args, block, space, sorted));
    group_sync_shared();
    uint log = halfword(space, LOG_AT);
    HuffmanTable table = fill_huffman_table(space, sorted, log, thread_index(), DECODE_THREADS);
    group_sync_shared();
    decode_streams(args, block, space, table, log);
}
