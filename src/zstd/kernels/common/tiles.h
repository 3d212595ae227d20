// The tile executor: one wave turns a block's script into content, a tile at a time. All three ways of
// executing a frame use it, and differ only in their sink, which is where its output goes.
//
// Sequences have very unequal lengths, so lanes do not copy one each. For each tile, lanes first take a
// sequence each and list its runs (tile_runs.h). Then they take a byte each, row by row. A byte's source is
// in one of three places:
//
//     ... final content | cells                | this tile
//                       ^ final_before(sink)   ^ position 0
//
// - In final content, the history or the literals: the byte is loaded.
// - In content that is not final, since other waves are writing it or it still has pointers: the sink
//   gives a cell for it, which may be such a pointer (see chase.h). A sink that takes final bytes has none.
// - In this tile, as for a match that overlaps itself: the byte is at first a link to that position, and the
//   wave follows links through shared memory.
//
// With waves of 4, the literals "abc", a match of 6 from 3 back and the literal "X" go so:
//
//     position         0  1  2  3    4  5  6  7    8  9
//     loaded           a  b  c @0   @1 @2 @3 @4   @5  X     @n is a link to position n
//     row 0            a  b  c  a
//     row 1, one hop                 b  c  a @1
//     row 1, two hops                b  c  a  b
//     row 2                                        c  X
//
// What the sink gets for a byte is a cell: its value from -128 to 127, or a pointer that the sink itself gave
// for a source, which must be below the constant LINK. A link never leaves the tile. A run that is longer
// than a tile may need none of this: see long_runs.h.
//
// The includer defines:
//   TILE_THREADS                                  see tile_runs.h
//   WITH_HISTORY                                  see tile_script.h
//   Sink                                          a place in the output. Its member `target` is the address
//                                                 of that place's byte, and positions count from there.
//   SINK_IS_CONTENT                               true if its cells are simply the bytes at `target`
//   Sink sink_at(Sink, uint bytes)                the place that is `bytes` further on
//   uint sink_misalignment(Sink)                  the place's address, or its cell's index. Tiles are cut so
//                                                 that they start where this is a multiple of WAVE_SIZE.
//   int final_before(Sink)                        the position, from the frame's start up to 0, before which
//                                                 content is final
//   int earlier_cell(Sink, int position)          the cell for a position from there up to -1. It is called
//                                                 with any other too, and may then give anything.
//   void put_cell(Sink, uint position, int cell)  stores one
#ifndef ZLANE_ZSTD_KERNELS_COMMON_TILES_H
#define ZLANE_ZSTD_KERNELS_COMMON_TILES_H

#include "zstd/kernels/common/long_runs.h"
#include "zstd/kernels/common/records.h"
#include "zstd/kernels/common/tile_runs.h"
#include "zstd/kernels/common/tile_script.h"

const int LINK = 1 << 30;  // A link is this plus the position in the tile of the byte to copy.

// A register for each row.
struct Rows {
    TUNED_ARRAY(int, at, TILE_ROWS);
};
struct RowLoads {
    TUNED_ARRAY(StartedLoad, at, TILE_ROWS);
};

// Removes one row's links: each lane gives the cell or link of its byte at `position`, and gets the cell. A
// link into an earlier row ends at once. Within the row, lanes publish every hop, and so jump over each
// other's: a chain of n links takes about log2(n) hops.
FN int follow_links(uint position, int value) {
    uint own = tile_index(position);
    tiles[own] = uint(value);
    if (COSTLY_VOTES) {
        // Lanes race instead of hopping in step. Old or new, what a lane reads leads to the same value.
        wave_sync_shared();
        while (value >= LINK) {
            value = int(load_shared_relaxed(tiles[tile_index(uint(value - LINK))]));
            store_shared_relaxed(tiles[own], uint(value));
        }
        return value;
    }
    while (wave_any(value >= LINK)) {
        wave_sync_shared();
        if (value >= LINK) value = int(tiles[tile_index(uint(value - LINK))]);
        wave_sync_shared();
        tiles[own] = uint(value);
    }
    return value;
}

FN bool stores_words() { return SINK_IS_CONTENT && !BYTE_STORES; }

// Where storing a byte is slow. follow_links() has left every byte of the tile in shared memory, so each lane
// can take a word of the content. Only the words at the tile's two ends may stick out of it.
FN void store_words(Address target, uint size) {
    wave_sync_shared();
    for (int at = int(4 * lane_index() - uint(target) % 4); at < int(size); at += int(4 * WAVE_SIZE)) {
        if (at >= 0 && at + 4 <= int(size)) {
            uint first = tile_index(uint(at));
            uint low = (tiles[first] & 255) | (tiles[first + 1] & 255) << 8;
            store32_in_group(target + uint(at),
                             low | (tiles[first + 2] & 255) << 16 | tiles[first + 3] << 24);
        } else {
            for (uint byte = uint(max(at, 0)); byte < min(uint(at + 4), size); ++byte)
                store8(target + byte, tiles[tile_index(byte)]);
        }
    }
}

// Turns the runs of a tile of `size` bytes into cells, and puts them in the sink.
FN void write_tile(Sink sink, Script script, uint begin, uint size) {
    // Positions here count from the tile's first byte. The frame has `script.position` bytes before the
    // block, and the block `begin` before the tile, so the frame starts at minus their sum. A match whose
    // source is before that reads the history. With no history, or once the frame has outgrown its window,
    // there is no such match, so any bound that is far enough will do.
    int frame_start = int(0 - (WITH_HISTORY != 0 ? min(script.position + begin, MAX_WINDOW) : MAX_WINDOW));
    int final_end = final_before(sink);  // A source before this is loaded.

    // The first pass issues every row's loads and uses none, so the wave waits for memory only once. On CUDA,
    // opaque() keeps the compiler from holding each row's position in a register of its own.
    uint lane = opaque(lane_index());
    int left = int(size - lane);  // This lane has a byte in each row that starts before this.
    Rows sources;                 // The position of the byte's source.
    RowLoads bytes;               // Its value if the source is final, and a link if that is in the tile.
    Rows cells;                   // The sink's cell, for a source between those two.
    uint runs = 0;
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) {
        Run run = find_run(row, runs);
        Address address = run.origin + lane + u64(row * WAVE_SIZE);
        // For a match, the exact position of its source. `source` below is off by one at the largest offset.
        int from_tile = int(uint(address) - uint(sink.target));
        if (from_tile < frame_start && run.distance != NOT_A_MATCH && WITH_HISTORY != 0)
            address = history_address(script.history, uint(frame_start) - uint(from_tile));
        int source = int(lane - run.distance + row * WAVE_SIZE);
        bool is_final = source < final_end && int(row * WAVE_SIZE) < left;
        bytes.at[row] = start_load8_in_group(address, is_final, LINK + source);
        cells.at[row] = earlier_cell(sink, source);
        sources.at[row] = source;
    }
    wave_sync_shared();  // Every lane has read its runs, whose memory the links now take.
    clear_starts();

    // The second pass picks among the three kinds of source, and stores the rows in order. Lanes past
    // the tile's end prolong its last run, so their links lead backwards like any other. They store nothing.
    Sink column = sink_at(sink, lane);
    REPEAT(row, TILE_ROWS, {
        int source = sources.at[row];
        int value = source < 0 ? cells.at[row] : value_instead(bytes.at[row]);
        if (source < final_end) value = finish_load8(bytes.at[row]);
        value = follow_links(row * WAVE_SIZE + lane, value);
        if (!stores_words()) {
            if (int(row * WAVE_SIZE) < left) put_cell(column, row * WAVE_SIZE, value);
        }
    });
    if (stores_words()) store_words(sink.target, size);
    wave_sync();  // The next tile may load what other lanes have just stored.
}

// Executes bytes `begin` to `end` of a block that has sequences; `sink` is at `begin`. False on a bad offset.
FN bool execute_sequences(Script script, Sink sink, uint begin, uint end) {
    Progress progress = seek(script, begin);
    u64 record = load_record(script, progress.sequence + lane_index());
    while (begin < end) {
        // Lane i has the i-th sequence that is not finished. The totals give its positions in the block:
        //
        //     |  its literals  |  its match  |
        //     sequence_start   match_start   sequence_end
        uint index = progress.sequence + lane_index();
        uint literals = literal_total(script, record, index);
        uint matches = match_total(script, record, index);
        uint matches_before = wave_previous(matches, progress.matches);
        uint sequence_start = wave_previous(literals, progress.literals) + matches_before;
        uint match_start = literals + matches_before;
        uint sequence_end = literals + matches;
        uint offset = resolve_offset(record_offset(record), script.repeats);
        bool bad_offset =
            index < script.sequence_count && !offset_is_valid(script.reach, offset, match_start);

        // The tile ends where it is full, or where the wave's sequences run out. That end is then drawn back
        // to an aligned place, so that each row of the next tile is one aligned store.
        uint size = min(min(wave_broadcast(sequence_end, WAVE_SIZE - 1), end) - begin, tile_bytes());
        uint excess = (sink_misalignment(sink) + size) % WAVE_SIZE;
        if (begin + size != end && excess < size) size -= excess;
        uint tile_end = begin + size;

        // Runs are numbered in order. Lane 0's sequence ends after the tile's start, and no match is empty,
        // but for that after the block's last literals, which nothing follows. So if this lane has a run in
        // the tile, every lane below has its match there, and perhaps literals too.
        uint literals_from = max(sequence_start, begin);
        uint match_from = max(match_start, begin);
        bool lists_literals = literals_from < min(match_start, tile_end);
        uint run = lane_index() + wave_exclusive_count(lists_literals);

        uint finished = wave_count(sequence_end <= tile_end);
        uint finished_literals = wave_read(literals, max(finished, 1u) - 1);
        uint finished_matches = wave_read(matches, max(finished, 1u) - 1);
        if (wave_any(bad_offset)) return false;

        // The next tile's records are on their way while this one is written.
        if (finished != 0) {
            progress.sequence += finished;
            progress.literals = finished_literals;
            progress.matches = finished_matches;
            record = load_record(script, progress.sequence + lane_index());
        }

        LongRun long_run = {NULL_ADDRESS, 1, 0};
        if (finished == 0)
            long_run =
                find_long_run(script, sink, wave_broadcast(matches_before, 0), wave_broadcast(match_start, 0),
                              wave_broadcast(sequence_end, 0), wave_broadcast(offset, 0), begin, end);
        if (long_run.size >= size) {
            copy_run(sink, long_run);
            size = long_run.size;
        } else {
            // The literal at position p of the block is number p - matches_before of its literals.
            if (lists_literals)
                list_run(run++, literals_from - begin, displace(script.literals, int(begin - matches_before)),
                         NOT_A_MATCH);
            if (match_from < min(sequence_end, tile_end))
                list_run(run, match_from - begin, sink.target - offset, min(offset, NOT_A_MATCH - 1));
            wave_sync_shared();
            write_tile(sink, script, begin, size);
        }
        sink = sink_at(sink, size);
        begin += size;
    }
    return true;
}

// Executes bytes `begin` to `end` of any block; `sink` is at `begin`. On a bad offset it fails the item.
FN bool execute_block(DecodeArgs args, uint block, Frame frame, Sink sink, uint begin, uint end) {
    Script script = read_script(args, block, frame);
    if (script.sequence_count == 0) {
        uint stride = args.blocks.at[block].type == BLOCK_RLE ? 0 : 1;
        LongRun whole = {script.literals + u64(stride * begin), stride, end - begin};
        copy_run(sink, whole);
        return true;
    }
    if (execute_sequences(script, sink, begin, end)) return true;
    // Every lane fails it, as a branch on the lane would slow CUDA's collectives.
    fail_item(args, FAILED_OFFSET, block);
    return false;
}

// Executes `size` bytes of a frame from `position`, which is in `block`. They may run on into later blocks.
FN void execute_range(DecodeArgs args, Frame frame, uint block, u64 position, uint size, Sink sink) {
    uint begin = uint(position - args.blocks.at[block].position);
    for (; size != 0; ++block) {
        uint in_block = min(args.blocks.at[block].decoded_size - begin, size);
        if (!execute_block(args, block, frame, sink, begin, begin + in_block)) break;
        sink = sink_at(sink, in_block);
        size -= in_block;
        begin = 0;
    }
    // `size` is 0 here, unless a block had a bad offset. Then all the cells from that block on get
    // zeros, since whoever follows the pointers next must not meet a stale one.
    for (uint done = 0; done < size; done += WAVE_SIZE) {
        if (done + lane_index() < size) put_cell(sink, done + lane_index(), 0);
    }
}

#endif
