#include "loader/stream/frame_state.hpp"

#include "runtime/try.hpp"
#include "zstd/presets.hpp"

namespace zlane::loading {

using namespace dialect;

Preset with_last_tables(const Preset& start, const Piece& piece, const Part& part) {
    zstd::TableSources tables = zstd::tables_of(address_of(&start));
    Walk walk = start_walk(address_of(piece.input.data()) + part.header(), part.end - part.header());
    for (Sections sections{}; next_block(walk);) {
        const BlockHeader& block = walk.block;
        if (block.type == BLOCK_COMPRESSED &&
            read_sections(block.content, block.size, MAX_BLOCK_SIZE, sections))
            zstd::update_tables(tables, block, sections);
    }
    Preset after = start;
    for (uint table = 0; table < ENTROPY_TABLES; ++table) zstd::set_table(after, table, tables[table]);
    return after;
}

/// The ring grows with the content, so a header that declares a huge window costs nothing by itself. Its
/// sizes are `most` divided by powers of four, so that the last step ends at exactly the window.
Status FrameState::grow_ring(const Device& device, std::uint64_t needed, std::uint64_t most) {
    if (ring_.size() >= needed) return {};
    u64 size = most;
    while (size / 4 >= needed) size /= 4;
    if (head_ == 0) ring_ = Buffer();
    offered_.truncate(most);
    auto larger = offered_.size() >= needed ? std::exchange(offered_, {}) : device.allocate_pooled(size);
    if (!larger) {
        return {larger.status().code(),
                "the stream needs " + std::to_string(most) +
                    " bytes for a window, besides its budget: " + larger.status().message()};
    }
    auto copy = detail::start_copy(device, *larger, ring_.span().subspan(0, head_));
    ZLANE_TRY(copy);
    ZLANE_TRY(copy->wait());
    ring_ = std::move(*larger);
    return {};
}

/// Copies the end of `content` into the ring, as much of it as fits.
Status FrameState::keep(const Device& device, Span content) {
    auto commands = detail::one_time_commands(device);
    ZLANE_TRY(commands);
    for (content = content.subspan(content.size - min(content.size, ring_.size())); content.size != 0;) {
        if (head_ == ring_.size()) head_ = 0;
        const Span run = content.subspan(0, ring_.size() - head_);
        ZLANE_TRY(commands->copy(ring_.span().subspan(head_), run));
        head_ += run.size;
        content = content.subspan(run.size);
    }
    return commands->run();
}

Status FrameState::advance(const Device& device, const Part& part, Span content, const Preset& after) {
    position_ += content.size;
    const u64 most = history_bytes(part.frame);
    ZLANE_TRY(grow_ring(device, min(position_, most), most));
    ZLANE_TRY(keep(device, content));
    preset_ = after;

    // A history has two parts. The recent one is the ring up to its head. The older one is the dictionary,
    // until the ring wraps: by then the dictionary is out of reach, and the ring's far end takes its place.
    History& history = preset_.history;
    history.position = clamp_position(position_, part.frame.window);
    history.recent_end = ring_.address() + head_;
    history.recent_size = uint(head_);
    if (position_ > ring_.size()) history.older_end = ring_.address() + ring_.size();
    return {};
}

}  // namespace zlane::loading
