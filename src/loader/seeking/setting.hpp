// What the parts of a range reader share.
#pragma once

#include "loader/seeking/seek_table.hpp"
#include "zlane/range_reader.hpp"

namespace zlane::seeking {

/// How the memory budget is shared out.
struct Shares {
    std::uint64_t decoding = 0;  ///< The loader's or the stream's budget. Only one of them runs at a time.
    std::uint64_t cache = 0;
    std::uint64_t input = 0;  ///< The most input of one load. The next load's is read meanwhile.
};

struct Setting {
    Device device;
    Readable input;
    RangeOptions options;
    Shares shares;
    SeekTable table;
    std::uint64_t decoded_bytes = 0;

    [[nodiscard]] Status past_the_cap() const {
        return {Code::output_too_small, "the content has more than the cap of " +
                                            std::to_string(options.max_output_bytes) + " bytes"};
    }
};

/// The content from position `start` to `end`, in host memory that something else owns.
struct Excerpt {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    const std::uint8_t* data = nullptr;

    [[nodiscard]] std::uint64_t size() const { return end - start; }

    /// The part of it between two positions, which may be empty.
    [[nodiscard]] Excerpt between(std::uint64_t first, std::uint64_t last) const {
        first = std::clamp(first, start, end);
        return {first, std::clamp(last, first, end), data + (first - start)};
    }

    /// From this position on, or nothing if it does not have that byte.
    [[nodiscard]] Excerpt from(std::uint64_t position) const {
        return position < start ? Excerpt() : between(position, end);
    }
};

}  // namespace zlane::seeking
