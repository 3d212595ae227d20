// Repeating a pattern over a range of bytes.
#pragma once

#include "zlane/commands.hpp"

namespace zlane {

/// Nothing needs alignment. The pattern's lowest byte goes first, and the last copy may be cut short.
struct Fill {
    Span target{};  ///< At most 2^40 bytes.
    std::uint64_t pattern = 0;
    std::uint32_t pattern_bytes = 1;  ///< 1, 2, 4 or 8.
    /// Both count bytes. A range that passes the end of the target is an error if the host knows both;
    /// otherwise it is cut there, and `length.clamped` is set.
    Count start{};
    Count length{};
};

/// Builds the pipelines now, so that the first `fill` does not.
ZLANE_API Status prepare(const Device& device, const Fill& fill);

/// Nothing if the host knows the range, and otherwise a few bytes.
ZLANE_API Result<std::uint64_t> scratch_bytes(const Device& device, const Fill& fill);

/// Appends a fill. `scratch` is 16-byte aligned and may be dirty.
ZLANE_API Status fill(Commands& commands, const Fill& fill, Span scratch = {});

/// Fills device memory now, with scratch of its own.
ZLANE_API Status fill(const Device& device, const Fill& fill);

}  // namespace zlane
