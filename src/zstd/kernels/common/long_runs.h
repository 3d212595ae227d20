// Bytes that need no tile: raw and RLE blocks, runs of literals that cover a whole tile, and such matches if
// the sink is content. Their sources are final, and either adjacent or all one byte, so a wave just copies
// them, for a tenth of the instructions.
//
// The includer defines:
//   Sink and its functions  see tiles.h
//   SINK_IS_CONTENT         see tiles.h
//   TILE_THREADS            see tile_runs.h
//   WITH_HISTORY            see tile_script.h
#ifndef ZLANE_ZSTD_KERNELS_COMMON_LONG_RUNS_H
#define ZLANE_ZSTD_KERNELS_COMMON_LONG_RUNS_H

#include "zstd/kernels/common/tile_runs.h"
#include "zstd/kernels/common/tile_script.h"

// `size` bytes that lie `stride` apart. That is 1, or 0 for one byte that repeats.
struct LongRun {
    Address source;
    uint stride;
    uint size;
};

// A byte a lane, with all of a tile's loads issued before its first store.
FN void copy_to_cells(Sink sink, LongRun run) {
    for (uint done = 0; done < run.size; done += tile_bytes()) {
        uint first = done + lane_index();
        TUNED_ARRAY(int, values, TILE_ROWS);
        UNROLL
        for (uint row = 0; row < TILE_ROWS; ++row) {
            uint position = first + row * WAVE_SIZE;
            values[row] = position < run.size ? load8_in_group(run.source + u64(run.stride * position)) : 0;
        }
        UNROLL
        for (uint row = 0; row < TILE_ROWS; ++row) {
            if (first + row * WAVE_SIZE < run.size) put_cell(sink, first + row * WAVE_SIZE, values[row]);
        }
    }
}

// The word at `position`, from the two aligned ones that it overlaps. Both must be inside the run.
FN uint load_run_word(LongRun run, uint position) {
    Address at = run.source + position;
    Address aligned = at - uint(at) % 4;
    return funnel_right(load32_in_group(aligned + 4), load32_in_group(aligned), 8 * uint(at));
}

// A word a lane. Nothing outside the run may be read, so its first and last 4 to 7 bytes go singly:
//
//     target     . . . h | h h h h | w w w w | w w w w | t t t t | t t . .
FN void copy_to_content(Address target, LongRun run) {
    const uint EDGE = 8;
    uint head = min(4 + (0 - uint(target)) % 4, run.size);
    uint tail = head + (max(run.size - head, 4u) - 4) / 4 * 4;
    uint repeated = run.stride == 0 && run.size != 0 ? load8(run.source) * 0x01010101u : 0;
    for (uint done = head; done < tail; done += 4 * tile_bytes()) {
        uint first = done + 4 * lane_index();
        TUNED_ARRAY(uint, words, TILE_ROWS);
        UNROLL
        for (uint row = 0; row < TILE_ROWS; ++row) words[row] = repeated;
        if (run.stride != 0) {
            // Lanes past the end load the last word again, since loads in branches would wait for each other.
            UNROLL
            for (uint row = 0; row < TILE_ROWS; ++row)
                words[row] = load_run_word(run, min(first + 4 * row * WAVE_SIZE, tail - 4));
        }
        UNROLL
        for (uint row = 0; row < TILE_ROWS; ++row) {
            uint position = first + 4 * row * WAVE_SIZE;
            if (position < tail) store32_in_group(target + position, words[row]);
        }
    }
    for (uint done = 0; done < 2 * EDGE; done += WAVE_SIZE) {
        uint index = done + lane_index();
        uint position = index < EDGE ? index : tail + index - EDGE;
        bool inside = position < (index < EDGE ? head : run.size);
        int value = inside ? load8_in_group(run.source + u64(run.stride * position)) : 0;
        store8_in_group_if(target + position, value, inside);
    }
}

FN void copy_run(Sink sink, LongRun run) {
    if (SINK_IS_CONTENT) {
        copy_to_content(sink.target, run);
    } else {
        copy_to_cells(sink, run);
    }
    wave_sync();  // What follows may load what other lanes have just stored.
}

// What can be copied at once of the first sequence that is not finished, from `begin`, where `sink` is, up to
// `end`. Positions count from the block's start. A match's last byte is left for a tile, which then
// counts the sequence as finished.
//
// A match is copied only into content, where all that lies before the sink is final.
FN LongRun find_long_run(Script script, Sink sink, uint matches_before, uint match_start, uint sequence_end,
                         uint offset, uint begin, uint end) {
    LongRun run = {script.literals + (begin - matches_before), 1, 0};
    if (begin < match_start) {
        run.size = min(match_start, end) - begin;
    } else if (SINK_IS_CONTENT) {
        // A match that overlaps itself repeats every `offset` bytes. So it can be copied from any multiple of
        // that back, as far as its first source, and each copy doubles what the next can take.
        uint distance = offset + (begin - match_start) / offset * offset;
        bool in_frame = WITH_HISTORY == 0 || distance <= script.position + begin;
        run.source = sink.target - distance;
        if (in_frame) run.size = min(distance, min(sequence_end - 1, end) - begin);
    }
    return run;
}

#endif
