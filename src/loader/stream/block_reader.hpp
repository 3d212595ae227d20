// Cuts input that comes in any amounts into whole blocks, and steps over skippable frames.
#pragma once

#include <vector>

#include "zstd/layout.hpp"
#include "zstd/trailing.hpp"

namespace zlane::loading {

class BlockReader {
public:
    /// What becomes of input that ends inside a block.
    enum class Tail {
        keep,   ///< The reader copies it, and goes on from there with the next input.
        leave,  ///< It is not consumed, and the caller offers it again with what follows it.
    };

    /// See `Stream::start_at`.
    void start_at(std::uint64_t position) { consumed_ = framed_ = position; }

    /// Consumes input up to the end of the next block. False if the input runs out first, or is damaged.
    bool next(Bytes& input, Tail tail);

    /// Whether the next block starts in a tail that the reader has kept. Such a block is returned in the
    /// reader's own memory, which the following call of `next` overwrites.
    [[nodiscard]] bool has_tail() const { return held_ != 0; }

    /// Whether the last block was not the last of its frame.
    [[nodiscard]] bool in_frame() const { return !walk_.block.last; }

    /// The block that `next` found, which lasts until the next call and no longer than its input.
    [[nodiscard]] const dialect::Walk& walk() const { return walk_; }

    /// Where in the stream an address of that walk is.
    [[nodiscard]] std::uint64_t position_of(Address address) const { return address - origin_; }

    /// Where the last whole frame ends.
    [[nodiscard]] std::uint64_t framed_bytes() const { return framed_; }

    /// The verdict on the headers, were the input to end here.
    [[nodiscard]] const ItemResult& verdict() const { return verdict_; }

    /// Whether that verdict is on other data after the frames, and not on a frame.
    [[nodiscard]] bool at_trailing_data() const {
        return zstd::is_trailing(verdict_.status, framed_, consumed_ - framed_);
    }

    /// Whether no more input could mend that verdict.
    [[nodiscard]] bool damaged() const {
        return verdict_.status != Code::ok && verdict_.status != Code::truncated;
    }

private:
    void consume(Bytes& input, std::size_t bytes);
    void end_frame();

    dialect::Walk walk_ = dialect::start_walk(0, 0);
    ItemResult verdict_;
    std::uint64_t consumed_ = 0;
    std::uint64_t framed_ = 0;
    std::uint64_t to_skip_ = 0;
    Address origin_ = 0;                  ///< Where the stream would start, if it all lay before the block.
    std::vector<std::uint8_t> gathered_;  ///< Joins up a block that spans several inputs.
    std::size_t held_ = 0;                ///< How much of `gathered_` is the tail of earlier inputs.
};

}  // namespace zlane::loading
