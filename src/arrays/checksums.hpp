// The checksums that Zarr and HDF5 append to a chunk.
#pragma once

#include "arrays/recipe.hpp"

namespace zlane::arrays {

std::uint32_t crc32c(StoredBytes bytes);

/// HDF5's variant, which sums big-endian halfwords, and pads a last odd byte with a zero.
std::uint32_t fletcher32(StoredBytes bytes);

}  // namespace zlane::arrays
