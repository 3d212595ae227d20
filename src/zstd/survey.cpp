#include "zstd/survey.hpp"

#include <algorithm>

#include "zstd/layout.hpp"

namespace zlane {

using namespace dialect;

zstd::Survey zstd::survey(Bytes item) {
    Survey found;
    Limits& limits = found.limits;
    limits = {1, item.size, 0, 0, 0, 0};

    u64 frame_bound = 0;
    Walk walk = start_walk(address_of(item.data), item.size);
    while (next_block(walk)) {
        ++*limits.blocks;
        const uint block_limit = block_maximum(walk.frame.window);
        Sections sections{};
        if (walk.block.type != BLOCK_COMPRESSED) {
            frame_bound += walk.block.size;
            found.least_output += walk.block.size;
        } else if (read_section_sizes(walk.block.content, walk.block.size, block_limit, sections)) {
            found.least_output += sections.literal_count + MIN_MATCH * sections.sequence_count;
            *limits.sequences += sections.sequence_count;
            if (sections.literals_type != LITERALS_RAW) *limits.literals += sections.literal_count;
            frame_bound += block_bound(sections, walk.frame.window);
        }
        if (!walk.block.last) continue;
        if (walk.frame.has_checksum) found.longest_checksum = std::max(found.longest_checksum, frame_bound);
        found.sizes_known = found.sizes_known && walk.frame.has_content_size;
        limits.output_bytes +=
            walk.frame.has_content_size ? std::min(walk.frame.content_size, frame_bound) : frame_bound;
        frame_bound = 0;
    }
    if (walk.status != STATUS_OK) found.framing = to_item_result(framing_result(walk, address_of(item.data)));
    return found;
}

Limits measure(Bytes item) { return zstd::survey(item).limits; }

}  // namespace zlane
