// A compressed block with its entropy coding undone, and how it is then executed.
#pragma once

#include "zstd/cpu/entropy.hpp"

namespace zlane::zstd {

/// Lives in the caller's scratch, uninitialised.
struct Script {
    /// Where there is room, a copy may pass its end by less than this.
    static constexpr dialect::uint overshoot = 32;
    /// Execution fetches the source of a match this many sequences early.
    static constexpr dialect::uint look_ahead = 8;

    const std::uint8_t* literals;  ///< In `literal_room`, or in the input. `overshoot` more can be read.
    dialect::uint sequence_count;
    dialect::uint decoded_size;
    dialect::RepeatOffsets repeats;  ///< After the block. Symbolic, like the offsets, if it started so.
    std::array<std::uint8_t, dialect::MAX_BLOCK_SIZE + overshoot> literal_room;
    std::array<dialect::Sequence, dialect::MAX_BLOCK_SIZE / dialect::MIN_MATCH + look_ahead> sequences;
};

/// Where in its frame a block goes.
struct Placement {
    std::uint8_t* target;
    std::uint64_t position;
    dialect::uint window;
    dialect::History history;
    dialect::RepeatOffsets repeats;  ///< Those that it starts from.
};

/// Writes just the block's bytes. False on a bad offset.
[[nodiscard]] bool execute(const Script& script, const Placement& place);

}  // namespace zlane::zstd
