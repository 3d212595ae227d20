// What a frame carries from one piece to the next: a window of content, its tables and its repeat offsets.
#pragma once

#include "loader/stream/piece.hpp"

namespace zlane::loading {

class FrameState {
public:
    /// Forgets the last frame, and keeps its memory for the next.
    void restart() { position_ = head_ = 0; }

    /// Offers memory for the ring, which is then not allocated when it is needed.
    void offer_ring(Buffer ring) { offered_ = std::move(ring); }

    /// Takes in a part that has been decoded to `content`, and whose frame goes on. `after` is the preset
    /// that the part started from, with the tables and the repeat offsets that it ends with.
    Status advance(const Device& device, const Part& part, Span content, const dialect::Preset& after);

    /// What the frame's next part starts from.
    [[nodiscard]] const dialect::Preset& preset() const { return preset_; }

    /// The part of the ring that the preset's history may name.
    [[nodiscard]] Span ring() const { return ring_.span().subspan(0, position_); }

    /// The frame's content so far.
    [[nodiscard]] std::uint64_t position() const { return position_; }

private:
    Status grow_ring(const Device& device, std::uint64_t needed, std::uint64_t most);
    Status keep(const Device& device, Span content);

    dialect::Preset preset_{};
    std::uint64_t position_ = 0;
    Buffer ring_;  ///< The frame's latest content. It grows to the size of the window, and only then wraps.
    Buffer offered_;
    std::uint64_t head_ = 0;  ///< Where in the ring the next content goes.
};

/// The preset that a part starts from, with the entropy tables that it ends with. The part may be damaged.
dialect::Preset with_last_tables(const dialect::Preset& start, const Piece& piece, const Part& part);

}  // namespace zlane::loading
