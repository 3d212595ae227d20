// Frames built by hand, for cases that no encoder writes.
#pragma once

#include "support/devices.hpp"

namespace zlane::test {

struct HandSequence {
    std::uint32_t literal_length;
    std::uint32_t match_length;
    std::uint32_t offset_value;  ///< 1 to 3 repeat an offset; above that, it is the offset plus 3.
};

/// A frame with a window descriptor, and no checksum.
class FrameBuilder {
public:
    explicit FrameBuilder(std::uint32_t window_log = 20, std::optional<std::uint64_t> content_size = {});

    FrameBuilder& raw(const Data& bytes);
    FrameBuilder& rle(std::uint8_t byte, std::uint32_t size);

    /// Raw literals and RLE tables, so all the sequences must have the same three codes.
    FrameBuilder& sequences(const Data& literals, const std::vector<HandSequence>& list,
                            bool repeat_tables = false);

    /// No sequences, and literals that are all 0 or 1, in a one-bit Huffman code. Fewer than 1,000.
    FrameBuilder& huffman(const Data& literals, bool repeat_table = false);

    /// No sequences, and literals in four bitstreams. Symbol i has a code of `lengths[i]` bits, and those
    /// must not rise. The header states `surplus` more literals than the last bitstream has.
    FrameBuilder& four_streams(const std::vector<std::uint32_t>& lengths, const Data& literals,
                               int surplus = 0);

    FrameBuilder& block(std::uint32_t type, std::uint32_t size, const Data& content);

    /// Marks the last block.
    [[nodiscard]] Data finish() const;

private:
    Data bytes_;
    std::size_t last_block_ = 0;
};

Data skippable_frame(const Data& content, std::uint8_t variant = 0);

}  // namespace zlane::test
