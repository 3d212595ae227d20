#include "loader/assets/pace.hpp"

#include <algorithm>

namespace zlane::loading {

using namespace dialect;

void Demand::add_block(const Walk& walk, const Density& density, bool verify_checksums) {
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
        const u64 guess = max(u64(double(stored) * density.per_input_byte), density.per_block);
        likely = std::clamp<u64>(guess, sections.literal_count + MIN_MATCH * sections.sequence_count, most);
        const uint coded_literals = sections.streams == 0 ? 0 : sections.literal_count / sections.streams;
        longest_stream = std::max<u64>({longest_stream, sections.sequence_count, coded_literals / 2});
    }
    longest_walk = ++blocks;
    input += stored;
    largest_content = content += most;
    likely_content += likely;
    if (verify_checksums && walk.frame.has_checksum) longest_checksum += likely;
}

void Demand::add_item(const Demand& item) {
    for (const auto total : {&Demand::items, &Demand::blocks, &Demand::input, &Demand::pool, &Demand::content,
                             &Demand::likely_content, &Demand::unshuffled})
        this->*total += item.*total;
    for (const auto longest : {&Demand::longest_walk, &Demand::longest_stream, &Demand::longest_checksum,
                               &Demand::largest_content})
        this->*longest = max(this->*longest, item.*longest);
}

// Fitted to the frames of asset_streamer on an H100.
double modelled_seconds(const Demand& demand) {
    constexpr double dispatches = 160e-6;
    constexpr double each_block = 50e-9;
    constexpr double walking_a_block = 1e-6;
    constexpr double entropy_step = 77e-9;
    constexpr double upload_speed = 20e9;
    constexpr double execution_speed = 45e9;
    constexpr double hashing_speed = 1.3e9;
    // This one is not fitted: unshuffling runs at about nine tenths of the speed of a copy.
    constexpr double unshuffling_speed = 1300e9;
    return dispatches + each_block * double(demand.blocks) + walking_a_block * double(demand.longest_walk) +
           entropy_step * double(demand.longest_stream) + double(demand.input) / upload_speed +
           double(demand.likely_content) / execution_speed + double(demand.longest_checksum) / hashing_speed +
           double(demand.unshuffled) / unshuffling_speed;
}

double Pace::factor() const {
    constexpr double margin = 1.05;
    constexpr double if_never_timed = 2;
    return std::max(caution_, count_ == 0 ? if_never_timed : margin * std::ranges::max(recent_));
}

void Pace::learn(double modelled, std::optional<double> measured) {
    constexpr double fading = 0.8;  // From 6, this reaches 1 in eight frames.
    caution_ *= fading;
    if (measured) recent_[count_++ % recent_.size()] = *measured / modelled;
}

}  // namespace zlane::loading
