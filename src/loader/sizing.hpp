// How much goes into one submission, and what memory that takes.
#pragma once

#include "zlane/stream.hpp"
#include "zstd/layout.hpp"
#include "zstd/limits.hpp"

namespace zlane::loading {

/// The most pieces that a stream has at a time: one being filled or read, one being moved, one being decoded,
/// and one being verified.
constexpr std::size_t pieces_in_flight = 4;

/// The limits of one submission, which all follow from the content that it can hold. The submission is a
/// piece of a long item or a bundle of short ones.
struct SubmissionSize {
    static constexpr std::uint64_t smallest = dialect::MAX_BLOCK_SIZE;
    /// The size of the header that `Piece::write_header` gives each part of a frame.
    static constexpr std::uint64_t frame_header = 10;
    /// These two are the most input, and the most of the decoder's pool, that one more block can need.
    static constexpr std::uint64_t largest_input = frame_header + dialect::BLOCK_HEADER_BYTES + smallest;
    static constexpr std::uint64_t largest_pool = zstd::largest_block_pool;

    /// A stream's pieces grow by this factor. A size within a factor of two of the stream's largest is
    /// rounded up to that.
    static constexpr std::uint64_t growth = 8;

    std::uint64_t content = 0;

    [[nodiscard]] std::uint64_t input() const { return content / 2 + largest_input; }
    [[nodiscard]] std::uint64_t pool() const { return content + largest_pool; }
    /// Blocks are limited because one lane may have to walk them all, at about a microsecond each.
    [[nodiscard]] std::uint64_t blocks() const { return content / 2048; }
    /// The bytes of the tables that the host and the device exchange, if every block were an item.
    [[nodiscard]] std::uint64_t exchange() const {
        return blocks() * (sizeof(Item) + sizeof(ItemResult) + sizeof(dialect::FrameEnd));
    }

    [[nodiscard]] SubmissionSize halved() const { return {std::max(content / 2, smallest)}; }

    [[nodiscard]] std::uint64_t scratch(const Device& device) const;

    /// The host and device memory of a stream with that many pieces, whose chunks are in `output`.
    [[nodiscard]] std::uint64_t memory(const Device& device, Memory output,
                                       std::size_t pieces = pieces_in_flight) const;
};

/// Where no header gives the size of some content, it is expected to be at most this many times its input.
/// Content that turns out larger is decoded again, in the room that it is then known to need.
constexpr std::uint64_t expected_ratio = 32;

/// The size that suits a `StreamDecoder`, whose caller waits for each chunk.
SubmissionSize stream_piece_size(const Device& device);

/// The most that one submission may decode. It keeps the worst input far from a GPU's watchdog.
SubmissionSize largest_submission(const Device& device);

/// The largest size up to `size` whose stream fits the budget, where 0 is no limit. If none fits, the message
/// names `user`, such as "a loader".
Result<SubmissionSize> fit_to_budget(const Device& device, SubmissionSize size, Memory output,
                                     std::uint64_t budget, const char* user);

}  // namespace zlane::loading
