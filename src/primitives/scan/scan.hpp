// Inclusive sums of 64-bit values, in place.
#pragma once

#include "runtime/recording.hpp"

namespace zlane::detail {

constexpr std::uint64_t scan_scratch_bytes = 2048;

Status prepare_scan(Backend& backend);

/// Takes up to 2^24 values. Ordered after what came before, and before what follows.
void record_scan(Recording& recording, Address values, Count count, Address scratch);

}  // namespace zlane::detail
