// Moving content from the buffer that it was decoded in to its place in a destination.
//
// Some of these take two steps, by way of `spare`: device memory that they may overwrite. So they need none
// beyond what the load's budget has counted.
#pragma once

#include "runtime/transfer.hpp"
#include "zlane/loader.hpp"

namespace zlane::loading {

/// Carries out the moves, and waits for them. Their sources lie in `from`, in order. Their targets overlap
/// nothing, and are in memory of the kind `to`: for `Memory::host`, any that the host can reach.
/// With no `spare`, wide gaps between the sources are downloaded along with them.
Status deliver(const Device& device, Span from, std::span<const detail::Move> moves, Memory to,
               Span spare = {});

/// The same, undoing the load's shuffle on the way. Each move is a whole item. One that goes to the host and
/// is larger than `spare` takes memory of its own.
Status deliver_unshuffled(const Device& device, const Load& load, std::span<const detail::Move> moves,
                          Memory to, Span spare = {});

/// Moves content down within device memory, over the room of items that failed or were shorter than expected.
/// A target may overlap sources, but is never above its own. `spare` must not be empty.
Status close_gaps(const Device& device, std::span<const detail::Move> moves, Span spare);

}  // namespace zlane::loading
