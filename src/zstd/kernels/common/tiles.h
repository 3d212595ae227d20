// Executing a block's sequences with one wave, a tile of output at a time.
//
// A tile is TILE_ROWS rows of a byte a lane. The lanes hold one sequence each. They list its literals and its
// match as runs, and set a bit where each starts. A byte counts the bits up to its own to find its run.
// Sources outside the tile are loaded for all rows at once; those inside are links, followed row by row in
// shared memory.
//
// What a byte becomes is a "cell": its value with its sign, or anything else below LINK that the includer
// likes. The includer defines Sink, where cells go. It has that place's address `target` in the output, and:
//   Sink sink_at(Sink, uint bytes)             the same place, `bytes` further on
//   uint sink_misalignment(Sink)               in cells; only the low bits count
//   int first_cell(Sink)                       the position, 0 or less, before which the output is final
//   int earlier_cell(Sink, int position)       of a negative position from there on; any other must be safe
//   void put_cell(Sink, uint position, int cell)
//
// WITH_HISTORY is 1 in the variants for frames with a preset, which may copy from before their start.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_TILES_H
#define ZLANE_ZSTD_KERNELS_COMMON_TILES_H

#include "zstd/kernels/common/records.h"
#include "zstd/kernels/common/stage.h"

TUNED(TILE_ROWS, TUNING(execute_rows));
const int LINK = 1 << 30;  // Plus the position in the tile of the byte to copy.

// A register for each row.
struct Rows {
    TUNED_ARRAY(int, at, TILE_ROWS);
};

// For each wave, first the runs of its tile, up to two a lane, and then in their place its cells.
const uint RUN_WORDS = 3;
TUNED(LANE_WORDS, TILE_ROWS > 2 * RUN_WORDS ? TILE_ROWS : 2 * RUN_WORDS);
SHARED(uint, tiles, LANE_WORDS* DECODE_THREADS);
// For each wave, a bit for each byte that starts a run; zeros between uses. Each row has whole words.
SHARED(uint, run_starts, TILE_ROWS* DECODE_THREADS / (WAVE_SIZE < 32 ? WAVE_SIZE : 32));

FN uint tile_bytes() { return TILE_ROWS * WAVE_SIZE; }
FN uint tile_index(uint position) { return wave_index() * (LANE_WORDS * WAVE_SIZE) + position; }

FN uint row_words() { return (WAVE_SIZE + 31) / 32; }
FN uint starts_index(uint word) { return wave_index() * TILE_ROWS * row_words() + word; }

FN void clear_starts() {
    UNROLL
    for (uint first = 0; first < TILE_ROWS * row_words(); first += WAVE_SIZE) {
        if (first + lane_index() < TILE_ROWS * row_words())
            run_starts[starts_index(first + lane_index())] = 0;
    }
}

// Bytes of a tile that come from adjacent places.
struct Run {
    Address origin;  // Plus a byte's position in the tile, the address of its source.
    uint distance;   // Back to that source, or NOT_A_MATCH.
};
// The distance of literals. It puts their source before all the output, so they are loaded from `origin`.
// To tell the two apart, a match at the largest offset is listed as one byte nearer, which is far enough.
const uint NOT_A_MATCH = MAX_WINDOW;

FN void list_run(uint index, uint position, Address origin, uint distance) {
    uint at = tile_index(RUN_WORDS * index);
    tiles[at] = uint(origin);
    tiles[at + 1] = uint(u64(origin) >> 32);
    tiles[at + 2] = distance;
    uint word_bits = min(WAVE_SIZE, 32u);
    atomic_add(run_starts[starts_index(position / word_bits)], 1u << position % word_bits);
}

// The run of this lane's byte of a row. `before` counts the runs that start in earlier rows.
FN Run find_run(uint row, INOUT(uint) before) {
    uint started = before;
    UNROLL
    for (uint word = 0; word < row_words(); ++word) {
        uint starts = run_starts[starts_index(row * row_words() + word)];
        if (32 * word <= lane_index())
            started += count_ones(starts << (31 - min(lane_index() - 32 * word, 31u)));
        before += count_ones(starts);
    }
    uint at = tile_index(0) + RUN_WORDS * started - RUN_WORDS;
    Run run = {Address(u64(tiles[at + 1]) << 32 | tiles[at]), tiles[at + 2]};
    return run;
}

// What executing needs of a block.
struct Script {
    Address records;
    Address literals;
    uint sequence_count;
    uint literal_count;
    uint decoded_size;
    uint literal_wrap;
    uint match_wrap;
    uint position;  // Bytes of the frame before the block, up to its window plus one.
    Reach reach;
    RepeatOffsets repeats;
    History history;
};

FN Script read_script(DecodeArgs args, uint index, Frame frame) {
    Block block = args.blocks.at[index];
    Address records = pool_share(args, index);
    bool in_pool = block.type == BLOCK_COMPRESSED && block.sections.literals_type != LITERALS_RAW;
    History history = preset_history(WITH_HISTORY != 0 ? frame.preset : NO_ADDRESS);
    Script script = {
        records,
        in_pool ? records + record_bytes(block.sections) : block.content + block.sections.literals_at,
        block.sections.sequence_count,
        block.sections.literal_count,
        block.decoded_size,
        block.literal_wrap,
        block.match_wrap,
        clamp_position(block.position, frame.window),
        block_reach(history, block.position, frame.window),
        block.repeats,
        history};
    return script;
}

FN u64 load_record(Script script, uint index) {
    return index < script.sequence_count ? load64(script.records + u64(RECORD_BYTES * index)) : u64(0);
}

// The literals after the last sequence count as one more sequence, with no match.
FN uint literal_total(Script script, u64 record, uint index) {
    return index < script.sequence_count ? record_literal_total(record, index, script.literal_wrap)
                                         : script.literal_count;
}

FN uint match_total(Script script, u64 record, uint index) {
    return index < script.sequence_count ? record_match_total(record, index, script.match_wrap)
                                         : script.decoded_size - script.literal_count;
}

// The first sequence that is not finished, and the totals before it.
struct Progress {
    uint sequence;
    uint literals;
    uint matches;
};

// Finds the sequence that writes `position`, by a search with a probe a lane.
FN Progress seek(Script script, uint position) {
    Progress progress = {0, 0, 0};
    uint candidates = position == 0 ? 0 : script.sequence_count;
    while (candidates != 0) {
        uint stride = (candidates + WAVE_SIZE - 1) / WAVE_SIZE;
        uint probe = progress.sequence + (lane_index() + 1) * stride - 1;
        u64 record = load_record(script, probe);
        uint literals = literal_total(script, record, probe);
        uint matches = match_total(script, record, probe);
        uint finished = wave_count(literals + matches <= position);
        if (finished != 0) {
            progress.sequence += finished * stride;
            progress.literals = wave_read(literals, finished - 1);
            progress.matches = wave_read(matches, finished - 1);
        }
        candidates = stride - 1;
    }
    return progress;
}

// Follows a row's links to cells. Earlier rows are finished; within the row each hop halves every chain.
FN int follow_links(uint position, int value) {
    uint own = tile_index(position);
    tiles[own] = uint(value);
    if (COSTLY_VOTES) {  // Lanes race instead. Old or new, a link leads back to a byte of the same value.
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

// Turns the runs of a tile of `size` bytes into cells, and puts them in the sink.
FN void write_tile(Sink sink, Script script, uint begin, uint size) {
    // Past the window the position is clamped, but then no offset reaches the frame's start.
    int frame_start = int(0 - (WITH_HISTORY != 0 ? min(script.position + begin, MAX_WINDOW) : MAX_WINDOW));
    int final_end = max(first_cell(sink), frame_start);

    // Nothing uses a load until all are issued.
    uint lane = opaque(lane_index());  // So that rows differ by constants, and not by a register each.
    int left = int(size - lane);
    Rows sources;
    Rows bytes;
    Rows cells;
    uint runs = 0;
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) {
        Run run = find_run(row, runs);
        Address address = run.origin + lane + u64(row * WAVE_SIZE);
        int from_tile = int(uint(address) - uint(sink.target));
        if (from_tile < frame_start && run.distance != NOT_A_MATCH && WITH_HISTORY != 0)
            address = history_address(script.history, uint(frame_start) - uint(from_tile));
        int source = int(lane - run.distance + row * WAVE_SIZE);
        bytes.at[row] = LINK + source;
        if (source < final_end && int(row * WAVE_SIZE) < left) bytes.at[row] = load8_in_group(address);
        cells.at[row] = earlier_cell(sink, source);
        sources.at[row] = source;
    }
    wave_sync_shared();
    clear_starts();
    Sink column = sink_at(sink, lane);
    REPEAT(row, TILE_ROWS, {
        int source = sources.at[row];
        int value = source < 0 ? cells.at[row] : bytes.at[row];
        if (source < final_end) value = bytes.at[row];
        value = follow_links(row * WAVE_SIZE + lane, value);
        if (int(row * WAVE_SIZE) < left) put_cell(column, row * WAVE_SIZE, value);
    });
    wave_sync();
}

// Executes bytes `begin` to `end` of a block that has sequences; `sink` is at `begin`. False on a bad offset.
FN bool execute_sequences(Script script, Sink sink, uint begin, uint end) {
    Progress progress = seek(script, begin);
    u64 record = load_record(script, progress.sequence + lane_index());
    while (begin < end) {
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

        // The tile ends where the lanes' sequences do, drawn back so that the next one's rows are aligned.
        uint size = min(min(wave_broadcast(sequence_end, WAVE_SIZE - 1), end) - begin, tile_bytes());
        uint excess = (sink_misalignment(sink) + size) % WAVE_SIZE;
        if (begin + size != end && excess < size) size -= excess;
        uint tile_end = begin + size;

        // If this lane has a run in the tile, all the lanes below have a match there.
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

        if (lists_literals)
            list_run(run++, literals_from - begin, displace(script.literals, int(begin - matches_before)),
                     NOT_A_MATCH);
        if (match_from < min(sequence_end, tile_end))
            list_run(run, match_from - begin, sink.target - offset, min(offset, NOT_A_MATCH - 1));
        wave_sync_shared();
        write_tile(sink, script, begin, size);
        sink = sink_at(sink, size);
        begin = tile_end;
    }
    return true;
}

// Puts `size` bytes that lie `stride` apart in the sink: 1 copies them, and 0 repeats the first.
FN void copy_bytes(Sink sink, Address source, uint stride, uint size) {
    for (uint done = 0; done < size; done += tile_bytes()) {
        uint first = done + lane_index();
        TUNED_ARRAY(int, values, TILE_ROWS);
        UNROLL
        for (uint row = 0; row < TILE_ROWS; ++row) {
            uint position = first + row * WAVE_SIZE;
            values[row] = position < size ? load8_in_group(source + u64(stride * position)) : 0;
        }
        UNROLL
        for (uint row = 0; row < TILE_ROWS; ++row) {
            if (first + row * WAVE_SIZE < size) put_cell(sink, first + row * WAVE_SIZE, values[row]);
        }
    }
    wave_sync();
}

// Executes bytes `begin` to `end` of any block; `sink` is at `begin`. On a bad offset it fails the item.
FN bool execute_block(DecodeArgs args, uint block, Frame frame, Sink sink, uint begin, uint end) {
    Script script = read_script(args, block, frame);
    if (script.sequence_count == 0) {
        uint stride = args.blocks.at[block].type == BLOCK_RLE ? 0 : 1;
        copy_bytes(sink, script.literals + u64(stride * begin), stride, end - begin);
        return true;
    }
    if (execute_sequences(script, sink, begin, end)) return true;
    fail(args, FAILED_OFFSET, block);  // By every lane, which keeps the wave provably converged.
    return false;
}

// Executes `size` bytes of a frame from `position`, which is in `block`.
FN void execute_range(DecodeArgs args, Frame frame, uint block, u64 position, uint size, Sink sink) {
    uint begin = uint(position - args.blocks.at[block].position);
    for (; size != 0; ++block) {
        uint part = min(args.blocks.at[block].decoded_size - begin, size);
        if (!execute_block(args, block, frame, sink, begin, begin + part)) break;
        sink = sink_at(sink, part);
        size -= part;
        begin = 0;
    }
    // After a bad offset: what follows the cells must find no stale one.
    for (uint done = 0; done < size; done += WAVE_SIZE) {
        if (done + lane_index() < size) put_cell(sink, done + lane_index(), 0);
    }
}

#endif
