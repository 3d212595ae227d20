// The checksums that Zarr and HDF5 append to a chunk.
#pragma once

#include "arrays/recipe.hpp"

namespace zlane::arrays {

std::uint32_t crc32c(StoredBytes bytes);

/// HDF5's: over big-endian 16-bit words, where a last odd byte is followed by a zero.
std::uint32_t fletcher32(StoredBytes bytes);

}  // namespace zlane::arrays
