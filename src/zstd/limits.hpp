// From the caller's limits to the sizes of the decoder's arrays.
#pragma once

#include "zlane/decode.hpp"

namespace zlane::zstd {

/// The most pool that a block can take: 128 KiB of the shortest matches, at 8 bytes each, and padding.
constexpr std::uint64_t largest_block_pool = 8 * ((128 << 10) / 3) + 32;

struct Capacity {
    std::uint32_t items = 0;
    std::uint32_t blocks = 0;
    std::uint64_t pool_bytes = 0;
    std::uint64_t input_bytes = 0;
    std::uint64_t output_bytes = 0;
    std::uint64_t largest_output = 0;
    std::uint64_t scratch_budget = UINT64_MAX;
    /// It is the room for one slice, which takes what fits and leaves the rest for the next.
    bool is_slice = false;
};

/// Fills in the defaults, or says which limit is too large.
Result<Capacity> capacity_of(const Limits& limits);

Status budget_too_small(std::uint64_t budget, std::uint64_t least);

}  // namespace zlane::zstd
