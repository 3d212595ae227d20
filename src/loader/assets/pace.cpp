#include "loader/assets/pace.hpp"

#include <algorithm>

namespace zlane::loading {

using namespace dialect;

void Demand::add_block(const Walk& walk, double ratio, bool verify_checksums) {
    const u64 stored = BLOCK_HEADER_BYTES + stored_size(walk.block.type, walk.block.size);
    u64 most = walk.block.size;
    u64 likely = most;
    if (walk.block.type == BLOCK_COMPRESSED) {
        Sections sections{};
        if (!read_section_sizes(walk.block.content, walk.block.size, block_maximum(walk.frame.window),
                                sections))
            sections = {};
        pool += pool_need(sections);
        most = block_bound(sections, walk.frame.window);
        likely = std::clamp<u64>(u64(double(stored) * ratio),
                                 sections.literal_count + MIN_MATCH * sections.sequence_count, most);
        const uint coded_literals = sections.streams == 0 ? 0 : sections.literal_count / sections.streams;
        longest_stream = std::max<u64>({longest_stream, sections.sequence_count, coded_literals});
    }
    longest_walk = ++blocks;
    input += stored;
    largest_content = content += most;
    likely_content += likely;
    if (verify_checksums && walk.frame.has_checksum) longest_checksum += likely;
}

void Demand::add_item(const Demand& item) {
    for (const auto total : {&Demand::items, &Demand::blocks, &Demand::input, &Demand::pool, &Demand::content,
                             &Demand::likely_content})
        this->*total += item.*total;
    for (const auto longest : {&Demand::longest_walk, &Demand::longest_stream, &Demand::longest_checksum,
                               &Demand::largest_content})
        this->*longest = max(this->*longest, item.*longest);
}

// Rounded from an H100's stage times through Vulkan.
double modelled_seconds(const Demand& demand) {
    constexpr double dispatches = 250e-6;
    constexpr double each_block = 50e-9;
    constexpr double walking_a_block = 2e-6;
    constexpr double entropy_step = 45e-9;
    constexpr double upload_speed = 15e9;
    constexpr double execution_speed = 30e9;
    constexpr double hashing_speed = 1.3e9;
    return dispatches + each_block * double(demand.blocks) + walking_a_block * double(demand.longest_walk) +
           entropy_step * double(demand.longest_stream) + double(demand.input) / upload_speed +
           double(demand.likely_content) / execution_speed + double(demand.longest_checksum) / hashing_speed;
}

void Pace::learn(double modelled, double measured) {
    constexpr double margin = 1.05;
    recent_[count_++ % recent_.size()] = measured / modelled;
    // The second slowest, so that one stall does not halve the next hundred frames.
    auto slowest = recent_;
    std::ranges::partial_sort(slowest, slowest.begin() + 2, std::greater());
    factor_ = margin * slowest[count_ < 8 ? 0 : 1];
}

}  // namespace zlane::loading
