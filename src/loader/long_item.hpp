// A long item: one that a single submission should not take whole. A stream cuts it between blocks, and
// hashes it on the host. The planner feeds that stream, and moves each chunk of content to the destination.
#pragma once

#include "loader/bundle.hpp"
#include "loader/forecast.hpp"

namespace zlane::loading {

/// Decodes the item and places it; it must be next in the output, and no longer ahead in the forecast.
/// `in_memory` is its bytes, if the host has them. Damage fails the item, and not the call.
Status load_long_item(Context& context, Forecast& forecast, std::size_t item, std::optional<Bytes> in_memory,
                      SubmissionSize largest);

}  // namespace zlane::loading
