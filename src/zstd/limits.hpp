// From the caller's limits to the sizes of the decoder's arrays.
#pragma once

#include "zlane/decode.hpp"

namespace zlane::zstd {

struct Capacity {
    std::uint32_t items = 0;
    std::uint32_t blocks = 0;
    std::uint64_t pool_bytes = 0;
    std::uint64_t input_bytes = 0;
    std::uint64_t output_bytes = 0;
    std::uint64_t largest_output = 0;
};

/// Fills in the defaults, or says which limit is too large.
Result<Capacity> capacity_of(const Limits& limits);

}  // namespace zlane::zstd
