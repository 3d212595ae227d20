// What a frame starts from: entropy tables, repeat offsets, and content before its own (RFC 8878, 5).
// A dictionary is such a preset, and so is the state of a frame that a stream has decoded a part of.
#ifndef ZLANE_ZSTD_FORMAT_PRESETS_H
#define ZLANE_ZSTD_FORMAT_PRESETS_H

#include "zstd/format/repeat_offsets.h"
#include "zstd/format/sections.h"

const uint DESCRIPTION_BYTES = 128;  // The longest, which is a Huffman tree's.

// The content before a frame, in two runs: a ring that has wrapped, or a ring and a dictionary.
struct History {
    Address recent_end;
    Address older_end;
    uint recent_size;
    uint position;         // Bytes that the frame had before it was resumed, up to its window plus one.
    uint dictionary_size;  // Bytes before those.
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

// In order of ID. The first has ID 0, and serves the frames that name none.
struct Presets {
    Address first;
    u64 count;  // If 0, frames start from nothing.
};

FN History no_history() {
    History history = {NO_ADDRESS, NO_ADDRESS, 0, 0, 0, 0};
    return history;
}

// These three take the address of a preset, or 0 for none.
FN History preset_history(Address preset) {
    if (preset == NO_ADDRESS) return no_history();
    return PresetPointer(preset).at[0].history;
}

FN RepeatOffsets preset_offsets(Address preset) {
    if (preset == NO_ADDRESS) return frame_start_offsets();
    return PresetPointer(preset).at[0].repeats;
}

FN TableSource preset_table(Address preset, uint table) {
    TableSource source = {preset + u64(table * DESCRIPTION_BYTES), DESCRIPTION_BYTES, MODE_REPEAT};
    if (preset != NO_ADDRESS) source.mode = PresetPointer(preset).at[0].modes[table];
    return source;
}

// The preset with this ID; 0 if there is none.
FN Address find_preset(Presets presets, uint id) {
    Address preset = presets.first + per_lane(0);
    uint count = uint(presets.count);
    if (count == 0) return NO_ADDRESS;
    while (count > 1) {
        Address middle = preset + u64(PRESET_BYTES) * (count / 2);
        if (PresetPointer(middle).at[0].id <= id) preset = middle;
        count -= count / 2;
    }
    return PresetPointer(preset).at[0].id == id ? preset : NO_ADDRESS;
}

// next_block(), which also stops at a frame whose dictionary is missing.
FN bool next_block(INOUT(Walk) walk, Presets presets) {
    if (!next_block(walk)) return false;
    if (!walk.block.first || walk.frame.dictionary_id == 0) return true;
    if (find_preset(presets, walk.frame.dictionary_id) != NO_ADDRESS) return true;
    walk.at = walk.frame.start;
    return stop_walk(walk, STATUS_DICTIONARY_NEEDED);
}

// The byte `distance` before the frame's first, counting from 1.
FN Address history_address(History history, uint distance) {
    return distance <= history.recent_size ? history.recent_end - distance
                                           : history.older_end - (distance - history.recent_size);
}

// A position in a frame, as far as it matters to matches, with room to add a place in a block.
FN uint clamp_position(u64 position, uint window) { return uint(min(position, u64(window) + 1)); }

// How far back the matches of a block may go.
struct Reach {
    uint before;  // Bytes before the block.
    uint limit;   // On any offset.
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

FN bool offset_is_valid(Reach reach, uint offset, uint match_start) {
    return offset - 1 < min(reach.before + match_start, reach.limit);
}

#endif
