// What the fuzz targets share: decoding in buffers of exact size, and the comparison with libzstd.
#pragma once

#include <cstdint>
#include <vector>

#include "zlane/zlane.hpp"

namespace zlane::fuzz {

struct Decoded {
    ItemResult result;
    std::vector<std::uint8_t> content;  ///< Empty unless the status is `ok`.
};

/// Checksums are not verified: a mutation would almost never get past one.
Decoded decode_exactly(const Device& device, Bytes input, std::size_t max_output);

/// Aborts unless libzstd accepts what zlane did, with the same bytes.
void compare_with_libzstd(Bytes input, const Decoded& decoded);

void require(bool condition, const char* otherwise);

}  // namespace zlane::fuzz
