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
// - In content that is not final, since other waves are writing it or it still has pointers: the byte gets
//   the cell that is there, or a pointer to it (see chase.h). There is none if SINK_IS_CONTENT.
// - In this tile, as for a match that overlaps itself: the wave follows such bytes back to one of the others.
//
// What the sink gets for a byte is a cell: its value from -128 to 127, or a pointer. tile_loads.h does the
// first case, and the other two depend on where the sink is: tile_links.h has them for device memory, and
// slab.h for shared memory. A run that is longer than a tile may need none of this: see long_runs.h.
//
// The includer defines:
//   TILE_THREADS                                  see tile_runs.h
//   WITH_HISTORY                                  see tile_script.h
//   Sink                                          a place in the output. Its member `target` is the address
//                                                 of that place's byte, and positions count from there.
//   SINK_IS_CONTENT                               true if its cells are simply the bytes at `target`
//   Sink sink_at(Sink, uint bytes)                the place that is `bytes` further on
//   uint sink_misalignment(Sink)                  the place's address, or its cell's index. Where it can, a
//                                                 tile ends at a multiple of WAVE_SIZE in this.
//   int final_before(Sink)                        content before this position is final. It is at most 0,
//                                                 and never before the frame's start.
//   void put_cell(Sink, uint position, int cell)  stores one
//   void write_tile(Sink, Script, uint begin,     turns the listed runs into `size` cells at the sink, which
//                   uint size)                    is `begin` bytes into its block. Including tile_links.h or
//                                                 slab.h first defines it.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_TILES_H
#define ZLANE_ZSTD_KERNELS_COMMON_TILES_H

#include "zstd/kernels/common/long_runs.h"
#include "zstd/kernels/common/records.h"
#include "zstd/kernels/common/tile_runs.h"
#include "zstd/kernels/common/tile_script.h"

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

        // Runs are numbered in order. Lane 0's sequence ends after the tile's start. Only the block's
        // trailing literals have no match, and no run follows them. So if this lane has a run in the tile,
        // every lane below has its match there, and perhaps literals too.
        uint literals_from = max(sequence_start, begin);
        uint match_from = max(match_start, begin);
        bool lists_literals = literals_from < min(match_start, tile_end);
        uint run_index = lane_index() + wave_exclusive_count(lists_literals);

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
                list_run(run_index++, literals_from - begin,
                         displace(script.literals, int(begin - matches_before)), NOT_A_MATCH);
            if (match_from < min(sequence_end, tile_end))
                list_run(run_index, match_from - begin, sink.target - offset, min(offset, NOT_A_MATCH - 1));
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
    // `size` is 0 here, unless a block had a bad offset. Then the rest of this range gets zeros, since
    // whoever follows the pointers next must not meet a stale one.
    for (uint done = 0; done < size; done += WAVE_SIZE) {
        if (done + lane_index() < size) put_cell(sink, done + lane_index(), 0);
    }
}

#endif
