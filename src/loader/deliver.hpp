// Moving content from the buffer that it was decoded in to its place in a destination.
#pragma once

#include "runtime/transfer.hpp"
#include "zlane/loader.hpp"

namespace zlane::loading {

/// Carries out the moves, and waits for them. Their sources lie in `from`, in order. Their targets overlap
/// nothing, and are in memory of the kind `to`: for `Memory::host`, any that the host can reach.
Status deliver(const Device& device, Span from, std::span<const detail::Move> moves, Memory to);

/// The same, undoing the load's shuffle on the way. Each move is a whole item.
Status deliver_unshuffled(const Device& device, const Load& load, std::span<const detail::Move> moves,
                          Memory to);

/// Moves content down within device memory, over the room of items that failed or were shorter than expected.
/// A target may overlap sources, but is never above its own.
Status close_gaps(const Device& device, std::span<const detail::Move> moves);

}  // namespace zlane::loading
