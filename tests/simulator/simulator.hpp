// A device that runs the kernels as host C++, a fiber a lane, at any wave size.
#pragma once

#include "simulator/machine.hpp"
#include "zlane/device.hpp"

namespace zlane::simulator {

/// Its buffers are of exact size and start poisoned.
/// A kernel's mistake makes submit() fail with `device_error`.
Device open(const Config& config);

}  // namespace zlane::simulator
