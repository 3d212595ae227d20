// A block's script, as the tile executor reads it: its records and literals, and its place in its frame.
//
// The includer defines:
//   WITH_HISTORY  1 if frames may have a preset, and so copy from before their start. With 0, none of that
//                 is compiled.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_TILE_SCRIPT_H
#define ZLANE_ZSTD_KERNELS_COMMON_TILE_SCRIPT_H

#include "dialect/guarded.h"
#include "zstd/kernels/common/records.h"
#include "zstd/kernels/common/stage.h"

struct Script {
    Address records;
    Address literals;
    uint sequence_count;
    uint literal_count;
    uint decoded_size;
    uint literal_wrap;  // See records.h.
    uint match_wrap;
    uint position;  // The block's, clamped. It leaves out what a resumed frame has in its history.
    Reach reach;
    RepeatOffsets repeats;  // Those that the block starts from, which resolve its records' offsets.
    History history;
};

FN Script read_script(DecodeArgs args, uint index, Frame frame) {
    Block block = args.blocks.at[index];
    Address records = pool_share(args, index);
    bool in_pool = block.type == BLOCK_COMPRESSED && block.sections.literals_type != LITERALS_RAW;
    History history = preset_history(WITH_HISTORY != 0 ? frame.preset : NULL_ADDRESS);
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
    return load64_or_zero(script.records + u64(RECORD_BYTES * index), index < script.sequence_count);
}

// These two give the totals up to and including sequence `index`. The literals after the last sequence count
// as one more, with no match, and any index beyond that as an empty one.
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

// Finds the sequence that writes the block's byte at `position`. It is like a binary search, but every lane
// probes a record, so each trip to memory divides the candidates by the wave's size.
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

#endif
