// Executing a block's sequences with one wave, a tile of output at a time.
//
// A tile is TILE_ROWS rows of a byte a lane. The lanes hold one sequence each, and mark where its literal run
// and its match start in the tile. Each byte takes the mark at or before it, and so learns its source.
// Sources outside the tile are loaded for all rows at once; those inside are links, followed row by row in
// shared memory.
//
// What a byte becomes is a "cell": its value, or anything else below LINK that the includer likes. The
// includer defines Sink, the place that cells go to. It has that place's address `target` in the output, and:
//   Sink sink_at(Sink, uint bytes)             the same place, `bytes` further on
//   uint sink_misalignment(Sink)               in cells; only the low bits count
//   int first_cell(Sink)                       the position, 0 or less, before which the output is final
//   uint earlier_cell(Sink, int position)      of a negative position from there on; any other must be safe
//   void put_cell(Sink, uint position, uint cell)
//
// WITH_HISTORY is 1 in the variants for frames with a preset, which may copy from before their start.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_TILES_H
#define ZLANE_ZSTD_KERNELS_COMMON_TILES_H

#include "zstd/kernels/common/records.h"
#include "zstd/kernels/common/stage.h"

const uint TILE_ROWS = 8;
const uint LINK = 0x80000000u;  // Plus the index in `tiles` of the byte to copy.

// A register for each row.
struct Rows {
    uint at[TILE_ROWS];
};

// A tile for each wave. It is all zeros between uses. A spare word after each row lets lanes take either a
// byte of each row or a run of bytes without bank conflicts.
SHARED(uint, tiles, TILE_ROWS*(DECODE_THREADS + DECODE_THREADS / 4));

FN uint tile_bytes() { return TILE_ROWS * WAVE_SIZE; }

// Indices into `tiles`: of any byte of the wave's tile, and of this lane's byte of a row.
FN uint tile_index(uint position) {
    return wave_index() * TILE_ROWS * (WAVE_SIZE + 1) + position + position / WAVE_SIZE;
}
FN uint row_index(uint row) { return tile_index(0) + row * (WAVE_SIZE + 1) + lane_index(); }

FN void clear_tile() {
    wave_sync_shared();
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) tiles[row_index(row)] = 0;
    wave_sync();
}

// What executing needs of a block.
struct Script {
    u64 records;
    u64 literals;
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
    u64 records = pool_share(args, index);
    bool in_pool = block.type == BLOCK_COMPRESSED && block.sections.literals_type != LITERALS_RAW;
    History history = preset_history(WITH_HISTORY != 0 ? frame.preset : u64(0));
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

// Gives each byte the mark at or before it. For this a lane takes a run of bytes, so one collective serves
// all.
FN void spread_marks(INOUT(Rows) marks) {
    uint first = lane_index() * TILE_ROWS;
    uint last = 0;
    UNROLL
    for (uint i = 0; i < TILE_ROWS; ++i) {
        uint own = tiles[tile_index(first + i)];
        last = own != 0 ? own : last;
        marks.at[i] = last;
    }
    uint carried = wave_previous(wave_spread(last, last != 0, 0), 0);
    UNROLL
    for (uint i = 0; i < TILE_ROWS; ++i)
        tiles[tile_index(first + i)] = marks.at[i] != 0 ? marks.at[i] : carried;
    wave_sync_shared();
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) marks.at[row] = tiles[row_index(row)];
}

// Follows a row's links to cells. Earlier rows are finished; within the row each hop halves every chain.
FN uint follow_links(uint own, uint value) {
    tiles[own] = value;
    if (COSTLY_VOTES) {  // Lanes race instead. Old or new, a link leads back to a byte of the same value.
        wave_sync_shared();
        while (value >= LINK) {
            value = load_shared_relaxed(tiles[value - LINK]);
            store_shared_relaxed(tiles[own], value);
        }
        return value;
    }
    while (wave_any(value >= LINK)) {
        wave_sync_shared();
        if (value >= LINK) value = tiles[value - LINK];
        wave_sync_shared();
        tiles[own] = value;
    }
    return value;
}

// Turns the marks of a tile of `size` bytes into cells, and puts them in the sink.
//
// A mark is the distance from a byte back to its source, and is never zero. A literal's source is put beyond
// the tile, at tile_bytes() plus its index, so that one subtraction and two comparisons sort all kinds of
// source.
FN void write_tile(Sink sink, Script script, uint begin, uint size) {
    Rows marks;
    spread_marks(marks);

    // Past the window the position is clamped, but then no offset reaches the frame's start.
    int frame_start = int(0 - (WITH_HISTORY != 0 ? min(script.position + begin, MAX_WINDOW) : MAX_WINDOW));
    int final_end = max(first_cell(sink), frame_start);

    // One load a row, which every lane makes: compilers wait for a load in a branch before they start the
    // next. Lanes that need none read the first literal, which is addressable even in a block that has none.
    Rows sources;
    Rows bytes;
    Rows cells;
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) {
        uint position = row * WAVE_SIZE + lane_index();
        int source = int(position < size ? position - marks.at[row] : tile_bytes());
        int loaded = source < final_end ? source : max(source, int(tile_bytes()));
        u64 address = displace(loaded < 0 ? sink.target : script.literals - tile_bytes(), loaded);
        if (source < frame_start) {
            address = history_address(script.history, uint(frame_start) - uint(source));
        }
        bytes.at[row] = load8_in_group(address);
        cells.at[row] = earlier_cell(sink, source);
        sources.at[row] = uint(source);
    }
    REPEAT(row, TILE_ROWS, {
        uint position = row * WAVE_SIZE + lane_index();
        uint source = sources.at[row];
        uint value = int(source) < 0 && int(source) >= final_end ? cells.at[row] : bytes.at[row];
        value = follow_links(row_index(row), source < tile_bytes() ? LINK + tile_index(source) : value);
        if (position < size) put_cell(sink, position, value);
    });
    clear_tile();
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
        bool has_match = index < script.sequence_count;
        if (wave_any(has_match && !offset_is_valid(script.reach, offset, match_start))) return false;

        // The tile ends where the lanes' sequences do, drawn back so that the next one's rows are aligned.
        uint size = min(min(wave_read_last(sequence_end), end) - begin, tile_bytes());
        uint excess = (sink_misalignment(sink) + size) % WAVE_SIZE;
        if (begin + size != end && excess < size) size -= excess;
        uint tile_end = begin + size;

        uint literal_mark = max(sequence_start, begin);
        uint match_mark = max(match_start, begin);
        if (literal_mark < min(match_start, tile_end)) {
            tiles[tile_index(literal_mark - begin)] = matches_before - begin - tile_bytes();
        }
        if (match_mark < min(sequence_end, tile_end)) tiles[tile_index(match_mark - begin)] = offset;

        // The next tile's records are on their way while this one is written.
        uint finished = wave_count(sequence_end <= tile_end);
        if (finished != 0) {
            progress.sequence += finished;
            progress.literals = wave_read(literals, finished - 1);
            progress.matches = wave_read(matches, finished - 1);
            record = load_record(script, progress.sequence + lane_index());
        }

        wave_sync_shared();
        write_tile(sink, script, begin, size);
        sink = sink_at(sink, size);
        begin = tile_end;
    }
    return true;
}

// Puts `size` bytes that lie `stride` apart in the sink: 1 copies them, and 0 repeats the first.
FN void copy_bytes(Sink sink, u64 source, uint stride, uint size) {
    for (uint done = 0; done < size; done += tile_bytes()) {
        uint first = done + lane_index();
        uint values[TILE_ROWS];
        UNROLL
        for (uint row = 0; row < TILE_ROWS; ++row) {
            uint position = first + row * WAVE_SIZE;
            values[row] = position < size ? load8(source + u64(stride * position)) : 0;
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
