// Small kernels that test what a driver does not promise.
#pragma once

#include <string>

#include "runtime/backend.hpp"

namespace zlane::detail {

/// Older lavapipe ends every loop once an invocation has run 65,535 iterations, and gives wrong results.
Status check_long_loops(Backend& backend);

/// The lanes in the subgroups that one small kernel gets.
Result<std::uint32_t> find_subgroup_size(Backend& backend);

/// Why kernels cannot use its waves: they are not whole and of `info.wave_size`, or do not reconverge.
/// Empty if they can.
Result<std::string> find_wave_problem(Backend& backend);

}  // namespace zlane::detail
