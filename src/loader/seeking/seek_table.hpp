// The table of the Zstandard seekable format, version 0.1.0. It is a skippable frame at the end of the input:
//
//     0x184D2A5E | size | for each frame: input bytes, content bytes, [checksum] | count | flags | 0x8F92EAB1
//
// Nothing protects it, so all that it says is a claim until a frame bears it out.
#pragma once

#include <vector>

#include "zlane/frames.hpp"

namespace zlane::seeking {

/// A point between two frames.
struct Place {
    std::uint64_t input = 0;
    std::uint64_t content = 0;
};

/// What a table says of one frame. A run of whole frames with those totals satisfies it too.
struct Claim {
    Place start;
    Place end;
    std::optional<std::uint32_t> checksum{};

    [[nodiscard]] std::uint64_t input_bytes() const { return end.input - start.input; }
    [[nodiscard]] std::uint64_t content_bytes() const { return end.content - start.content; }

    /// The failures for a frame that does not bear it out.
    [[nodiscard]] Status misplaced(const Status& verdict_on_headers) const;
    [[nodiscard]] Status wrong_size(const std::string& real_size) const;
    [[nodiscard]] Status wrong_checksum() const;
};

/// The tables of files that have been joined count as one, in which each table is a frame with no content.
/// Frames that no table covers may come first.
class SeekTable {
public:
    /// The most in one table, as in the format's own library.
    static constexpr std::uint32_t most_frames = 1 << 27;

    /// An empty table, which covers none of an input of this size.
    explicit SeekTable(std::uint64_t input_bytes) : entries_{{{input_bytes, 0}}} {}

    /// Reads the input's tables, and gives an empty one if it has none. The input's size must be known.
    static Result<SeekTable> read(const Readable& input, Trailing trailing);

    [[nodiscard]] std::size_t size() const { return entries_.size() - 1; }
    [[nodiscard]] Place start() const { return entries_.front().start; }
    [[nodiscard]] Place end() const { return entries_.back().start; }

    [[nodiscard]] Claim operator[](std::size_t frame) const {
        return {entries_[frame].start, entries_[frame + 1].start, entries_[frame].checksum};
    }

    /// The frame that has this byte of content, which must not be before `start`; `size` if none has.
    [[nodiscard]] std::size_t find(std::uint64_t position) const;

    /// Moves all the content up, behind that of the frames that no table covers.
    void put_behind(std::uint64_t content_bytes);

private:
    struct Entry {
        Place start;
        std::optional<std::uint32_t> checksum{};
    };
    class Parser;

    std::vector<Entry> entries_;  ///< One for each frame, and a last one for where they end.
};

}  // namespace zlane::seeking
