// How a row of dialect/tuning.hpp reaches a device whose kernels are specialised as it builds them.
#pragma once

#include <vector>

#include "runtime/backend.hpp"

namespace zlane::detail {

/// The vendor's row, or the one that the variable ZLANE_TUNING names.
Result<VendorTuning> choose_tuning(std::uint32_t vendor_id);

/// Sets `resident_threads`, where the API does not tell a GPU's size. The guess is a large GPU's, since in a
/// grid that loops, too many groups only find no work.
void guess_size(Traits& traits, bool software);

/// A specialisation constant of dialect/glsl.glsl or dialect/tuning.glsl.
struct Constant {
    std::uint32_t id;
    std::uint32_t value;
};

/// All of them, for one kernel on this device.
std::vector<Constant> constants_for(const Backend& backend, bool whole_waves);

}  // namespace zlane::detail
