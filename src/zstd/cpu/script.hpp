// A compressed block with its entropy coding undone, and how it is then executed. It is what a helper hands
// over, and how a block is measured before it is written.
#pragma once

#include "zstd/cpu/block_writer.hpp"

namespace zlane::zstd {

/// Lives in the caller's scratch, uninitialised.
struct Script {
    /// Execution fetches the source of a match this many sequences early.
    static constexpr dialect::uint look_ahead = 16;

    Literals literals;  ///< In `literal_room`, or in the input.
    dialect::uint sequence_count;
    dialect::uint decoded_size;
    dialect::RepeatOffsets repeats;  ///< After the block. Symbolic, like the offsets, if it started so.
    std::array<std::uint8_t, dialect::MAX_BLOCK_SIZE + copy_overshoot> literal_room;
    std::array<dialect::Sequence, dialect::MAX_BLOCK_SIZE / dialect::MIN_MATCH + look_ahead> sequences;
};

/// Writes just the block's bytes. False on a bad offset.
[[nodiscard]] bool execute(const Script& script, const Placement& place);

}  // namespace zlane::zstd
