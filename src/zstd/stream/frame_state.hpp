// What a frame carries from one piece to the next: a window of content, its tables and its repeat offsets.
#pragma once

#include "zstd/stream/piece.hpp"

namespace zlane::zstd {

class FrameState {
public:
    /// For a new frame, which starts from this preset.
    void restart(const dialect::Preset& preset);

    /// Takes in a part that has been decoded to `content`, and whose frame goes on.
    Status advance(const Device& device, const Piece& piece, const Part& part, Span content,
                   dialect::RepeatOffsets repeats);

    /// What the frame's next part starts from.
    [[nodiscard]] const dialect::Preset& preset() const { return preset_; }

    /// The frame's content so far.
    [[nodiscard]] std::uint64_t position() const { return position_; }

private:
    Status grow_ring(const Device& device, std::uint64_t needed, std::uint64_t most);
    Status keep(const Device& device, Span content);
    void keep_tables(const Piece& piece, const Part& part);

    dialect::Preset preset_{};
    std::uint64_t position_ = 0;
    Buffer ring_;  ///< It wraps only once it has the size of the window.
    std::uint64_t head_ = 0;
};

/// The content that a stream must keep of this frame.
std::uint64_t history_bytes(const dialect::FrameHeader& frame);

}  // namespace zlane::zstd
