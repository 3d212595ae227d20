// An item that one submission should not take whole. A stream cuts it between blocks, and hashes it on the
// host.
#pragma once

#include "loader/forecast.hpp"
#include "loader/group.hpp"

namespace zlane::loading {

/// Decodes the item and places it; it must be next in the output, and no longer ahead in the forecast.
/// `in_memory` is its bytes, if the host has them. What comes back is about the device.
Status load_long_item(Context& context, Forecast& forecast, std::size_t item, std::optional<Bytes> in_memory,
                      PieceSize largest);

}  // namespace zlane::loading
