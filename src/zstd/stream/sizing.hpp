// How large a stream's pieces are, and what memory that takes.
#pragma once

#include "zlane/stream.hpp"
#include "zstd/layout.hpp"

namespace zlane::zstd {

/// One being filled or read, one being moved, one being decoded, and one being verified.
constexpr std::size_t pieces_in_flight = 4;

/// A piece takes blocks while it has room for the largest. Its size is the content that it can hold.
struct PieceSize {
    static constexpr std::uint64_t smallest = dialect::MAX_BLOCK_SIZE;
    /// A frame's header as a piece has it, and a block.
    static constexpr std::uint64_t frame_header = 10;
    static constexpr std::uint64_t largest_input = frame_header + dialect::BLOCK_HEADER_BYTES + smallest;
    static constexpr std::uint64_t largest_pool =
        dialect::RECORD_BYTES * (smallest / dialect::MIN_MATCH) + 32;

    std::uint64_t content = 0;

    [[nodiscard]] std::uint64_t input() const { return content / 2 + largest_input; }
    [[nodiscard]] std::uint64_t pool() const { return content + largest_pool; }
    /// One lane may have to walk them all, at about a microsecond each.
    [[nodiscard]] std::uint64_t blocks() const { return content / 2048; }
    /// Of the Item, ItemResult and FrameEnd that each block may need.
    [[nodiscard]] std::uint64_t exchange() const {
        return blocks() * (sizeof(Item) + sizeof(ItemResult) + sizeof(dialect::FrameEnd));
    }

    [[nodiscard]] std::uint64_t scratch(const Device& device) const;

    /// Of that many pieces, and the scratch that they share.
    [[nodiscard]] std::uint64_t memory(const Device& device, std::size_t pieces = pieces_in_flight) const;
};

/// The most content that one submission should decode. It keeps the worst input far from a GPU's watchdog.
std::uint64_t preferred_piece_content(const Device& device);

/// The largest size up to the preferred one that fits the budget, where 0 is no limit.
Result<PieceSize> piece_size_for(const Device& device, std::uint64_t budget);

}  // namespace zlane::zstd
