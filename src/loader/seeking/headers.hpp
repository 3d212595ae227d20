// Following the frame and block headers of an input that need not be in memory.
#pragma once

#include <array>

#include "zlane/frames.hpp"

namespace zlane::seeking {

class Headers {
public:
    explicit Headers(const Readable& input) : input_(input) {}

    /// The frame at `position`, which must end by `end`. The input must have that many bytes.
    Result<FrameInfo> frame_at(std::uint64_t position, std::uint64_t end);

    /// Calls `visit` with each frame from `position` to `end`, and returns where they stop.
    Result<std::uint64_t> follow(std::uint64_t position, std::uint64_t end, Trailing trailing,
                                 const std::function<void(FrameInfo)>& visit);

    /// Whether the last failure came from reading the input, and so says nothing about the headers.
    [[nodiscard]] bool input_failed() const { return !failure_; }

private:
    const void* fetch(std::uint64_t position, std::size_t bytes);

    const Readable& input_;
    Status failure_;
    std::array<char, 1024> page_{};  ///< The last read. More would be wasted between large blocks' headers.
    std::uint64_t page_start_ = 0;
    std::size_t page_size_ = 0;
};

}  // namespace zlane::seeking
