// What a frame starts from: entropy tables, repeat offsets, and content before its own (RFC 8878, 5).
// A dictionary is such a preset, and so is the state of a frame that a stream has decoded a part of.
#ifndef ZLANE_ZSTD_FORMAT_PRESETS_H
#define ZLANE_ZSTD_FORMAT_PRESETS_H

#include "zstd/format/repeat_offsets.h"
#include "zstd/format/sections.h"

const uint DESCRIPTION_BYTES = 128;  // The longest description of a table, which is a Huffman tree's.

// The content before a frame's first byte. It may lie in two places, as when a ring buffer has wrapped, or a
// dictionary comes before what the ring holds:
//
//     ... older ...| older_end      |<- recent_size ->| recent_end      | the frame's own content ...
struct History {
    Address recent_end;
    Address older_end;
    uint recent_size;
    uint position;         // Bytes that the frame had before it was resumed, as clamp_position() gives.
    uint dictionary_size;  // Bytes of dictionary before those.
    uint unused;
};

struct Preset {
    uint descriptions[ENTROPY_TABLES * DESCRIPTION_BYTES / 4];  // As a block would have them.
    uint modes[ENTROPY_TABLES];                                 // MODE_REPEAT for a table that it lacks.
    RepeatOffsets repeats;
    uint id;
    History history;
};
const uint PRESET_BYTES = ENTROPY_TABLES * DESCRIPTION_BYTES + 64;
POINTER64(PresetPointer, Preset);

// An array of presets, sorted by ID. The first has ID 0, and serves the frames that name none.
struct Presets {
    Address first;
    u64 count;  // If 0, frames start from nothing.
};

FN History no_history() {
    History history = {NULL_ADDRESS, NULL_ADDRESS, 0, 0, 0, 0};
    return history;
}

// These three take the address of a preset, or NULL_ADDRESS for a frame that starts from nothing.
FN History preset_history(Address preset) {
    if (preset == NULL_ADDRESS) return no_history();
    return PresetPointer(preset).at[0].history;
}

FN RepeatOffsets preset_offsets(Address preset) {
    if (preset == NULL_ADDRESS) return frame_start_offsets();
    return PresetPointer(preset).at[0].repeats;
}

FN TableSource preset_table(Address preset, uint table) {
    TableSource source = {preset + u64(table * DESCRIPTION_BYTES), DESCRIPTION_BYTES, MODE_REPEAT};
    if (preset != NULL_ADDRESS) source.mode = PresetPointer(preset).at[0].modes[table];
    return source;
}

// The preset with this ID, by a binary search; NULL_ADDRESS if there is none.
FN Address find_preset(Presets presets, uint id) {
    Address preset = presets.first + per_lane(0);
    uint count = uint(presets.count);
    if (count == 0) return NULL_ADDRESS;
    while (count > 1) {
        Address middle = preset + u64(PRESET_BYTES) * (count / 2);
        if (PresetPointer(middle).at[0].id <= id) preset = middle;
        count -= count / 2;
    }
    return PresetPointer(preset).at[0].id == id ? preset : NULL_ADDRESS;
}

// next_block(), which also stops at a frame whose dictionary is missing.
FN bool next_block(INOUT(Walk) walk, Presets presets) {
    if (!next_block(walk)) return false;
    if (!walk.block.first || walk.frame.dictionary_id == 0) return true;
    if (find_preset(presets, walk.frame.dictionary_id) != NULL_ADDRESS) return true;
    walk.at = walk.frame.start;
    return stop_walk(walk, STATUS_DICTIONARY_NEEDED);
}

// The byte that lies `distance` before the frame's first. A distance of 1 is the history's last byte.
FN Address history_address(History history, uint distance) {
    // The older bytes are addressed as if the recent ones followed them, so that one subtraction serves both.
    Address end =
        distance <= history.recent_size ? history.recent_end : history.older_end + history.recent_size;
    return end - distance;
}

// Once a frame has outgrown its window, its exact position no longer matters to a match. So it is clamped to
// the window plus one, which fits 32 bits with room to add a position in a block.
FN uint clamp_position(u64 position, uint window) { return uint(min(position, u64(window) + 1)); }

// How far back the matches of a block may go.
struct Reach {
    uint before;  // Bytes that exist before the block, in its frame or the history.
    uint limit;   // The largest offset allowed.
};

// All of a dictionary is in reach until the frame outgrows its window. That is judged where a block starts:
// the format's own test generator writes matches that need it so.
FN Reach block_reach(History history, u64 block_position, uint window) {
    uint position = clamp_position(block_position + history.position, window);
    Reach reach = {position, window};
    if (history.dictionary_size != 0 && position <= window) {
        reach.before += min(history.dictionary_size, MAX_WINDOW - position);
        reach.limit = MAX_WINDOW;
    }
    return reach;
}

// `match_start` is a position in the block. An offset of 0 wraps around, and so fails too.
FN bool offset_is_valid(Reach reach, uint offset, uint match_start) {
    return offset - 1 < min(reach.before + match_start, reach.limit);
}

#endif
