// The whole public API.
#pragma once

#include "zlane/commands.hpp"
#include "zlane/decode.hpp"
#include "zlane/decompress.hpp"
#include "zlane/device.hpp"
#include "zlane/memory.hpp"
#include "zlane/status.hpp"

namespace zlane {

/// The library's version, as "major.minor.patch".
ZLANE_API const char* version();

}  // namespace zlane
