// Decodes a stream's pieces on the device, one after another.
#pragma once

#include <optional>

#include "loader/stream/frame_state.hpp"

namespace zlane::loading {

class PieceDecoder {
public:
    PieceDecoder(Device device, const Dictionaries& dictionaries);

    /// The preset for a frame with this dictionary ID, if there is one. Any thread may ask.
    [[nodiscard]] std::optional<std::uint32_t> preset_for(std::uint32_t dictionary_id) const;

    /// The preset for a frame that started in an earlier piece.
    [[nodiscard]] std::uint32_t resumed() const { return static_cast<std::uint32_t>(ids_.size()); }

    /// Decodes a piece whose upload has started, and sets its content size and status. If it is damaged, it
    /// is cut before the damage, and if it overflows it is split. After a piece that failed, the others get
    /// no content.
    void decode(Piece& piece);

private:
    /// What keeps an attempt from being the last.
    struct Fault {
        ItemResult result;      ///< `corrupt`, or `output_too_small` if the piece overflows.
        std::uint64_t cut = 0;  ///< Where to cut the piece's input, if it is corrupt.
    };

    [[nodiscard]] std::optional<std::uint64_t> stated_size(const Part& part) const;
    [[nodiscard]] std::vector<Item> plan_items(const Piece& piece) const;
    Status submit_and_wait(const Piece& piece, std::size_t items);
    Result<std::optional<Fault>> attempt(Piece& piece);
    Status upload_presets();
    Status decode_what_is_sound(Piece& piece);

    Device device_;
    Dictionaries dictionaries_;       ///< Keeps what the presets point to.
    std::vector<std::uint32_t> ids_;  ///< The dictionary ID of each preset but the last.
    /// One for each of `ids_`, and last the open frame's. Each has its index as its ID, which is what a
    /// part's header names.
    std::vector<dialect::Preset> presets_;
    Buffer presets_on_device_;
    FrameState open_frame_;
    dialect::Preset after_{};  ///< The tables and repeat offsets that the last attempt ended with.
    bool failed_ = false;
};

}  // namespace zlane::loading
