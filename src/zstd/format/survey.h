// What an item's headers say about the work of decoding it. The host asks this of bytes that it has, and a
// kernel of bytes that are on the device.
#ifndef ZLANE_ZSTD_FORMAT_SURVEY_H
#define ZLANE_ZSTD_FORMAT_SURVEY_H

#include "zstd/format/sections.h"

struct Survey {
    u64 most_output;       // For each frame, the less of its stated size and what its blocks can hold.
    u64 least_output;      // What the blocks decode to if every match is the shortest.
    u64 longest_checksum;  // A bound on the content that any one checksum covers.
    u64 longest_history;   // The most content that a stream would have to keep of any one frame.
    u64 blocks;
    u64 steps;  // Blocks and skippable frames. Whoever walks the item takes them one after another.
    u64 sequences;
    u64 literals;  // Those that are not stored raw.
    u64 position;  // Where the walk stopped, which is where a fault is.
    uint status;   // The verdict on the frame and block headers.
    uint exact;    // 1 if the content has `most_output` bytes, unless the item is damaged.
};

// Adds the walk's block to the totals, and returns the most that it can decode to.
FN uint survey_block(INOUT(Survey) survey, Walk walk) {
    ++survey.blocks;
    if (walk.block.type != BLOCK_COMPRESSED) {
        survey.least_output += walk.block.size;
        return walk.block.size;
    }
    Sections sections = plain_sections(0, 0);
    if (!read_section_sizes(walk.block.content, walk.block.size, block_maximum(walk.frame.window), sections))
        return 0;
    survey.least_output += sections.literal_count + MIN_MATCH * sections.sequence_count;
    survey.sequences += sections.sequence_count;
    if (sections.literals_type != LITERALS_RAW) survey.literals += sections.literal_count;
    return block_bound(sections, walk.frame.window);
}

// Walks a whole item. It gives up once `steps` has passed `most_steps`, and the totals then cover only the
// item's start.
FN Survey survey_item(Address address, u64 size, u64 most_steps) {
    Survey survey = {0, 0, 0, 0, 0, 0, 0, 0, 0, STATUS_OK, 1};
    Walk walk = start_walk(address, size);
    u64 frame_bound = 0;
    for (; survey.steps <= most_steps; ++survey.steps) {
        u64 left = walk.end - walk.at;
        if (walk.block.last && is_skippable(walk.at, left) && skippable_bytes(walk.at) <= left) {
            walk.at += skippable_bytes(walk.at);
            continue;
        }
        if (!next_block(walk)) break;
        frame_bound += survey_block(survey, walk);
        if (!walk.block.last) continue;

        if (walk.frame.has_content_size && walk.frame.content_size <= frame_bound) {
            frame_bound = walk.frame.content_size;
        } else {
            survey.exact = 0;
        }
        if (walk.frame.has_checksum) survey.longest_checksum = max(survey.longest_checksum, frame_bound);
        survey.longest_history = max(survey.longest_history, history_bytes(walk.frame));
        survey.most_output += frame_bound;
        frame_bound = 0;
    }
    if (survey.steps > most_steps) survey.exact = 0;
    survey.status = walk.status;
    survey.position = walk.at - address;
    return survey;
}

#endif
