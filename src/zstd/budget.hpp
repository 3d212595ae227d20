// Keeping the kernels' scratch within `Capacity::scratch_budget`.
//
// The stretch gives way first, since a smaller one costs only more dispatches. If the blocks and their
// pool do not fit either, the batch is decoded in slices, as many as its limits could need.
#pragma once

#include "zstd/request.hpp"

namespace zlane::zstd {

/// From here up, a budget has room for `room_within` and a stretch.
constexpr std::uint64_t least_sliced_budget = 2 << 20;

/// Work that is sure to fit such a budget, in one piece or as one slice.
Capacity room_within(std::uint64_t budget);

Result<std::uint64_t> scratch_within_budget(const detail::Backend& backend, const Capacity& capacity);

Status record_within_budget(detail::Recording& recording, const Request& request);

}  // namespace zlane::zstd
