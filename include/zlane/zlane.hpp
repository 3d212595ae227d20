// The whole public API.
#pragma once

#include "zlane/array.hpp"
#include "zlane/asset_loader.hpp"
#include "zlane/boxes.hpp"
#include "zlane/chunks.hpp"
#include "zlane/commands.hpp"
#include "zlane/compact.hpp"
#include "zlane/decode.hpp"
#include "zlane/decompress.hpp"
#include "zlane/device.hpp"
#include "zlane/dictionary.hpp"
#include "zlane/elements.hpp"
#include "zlane/fill.hpp"
#include "zlane/frames.hpp"
#include "zlane/indirect.hpp"
#include "zlane/loader.hpp"
#include "zlane/memory.hpp"
#include "zlane/range_reader.hpp"
#include "zlane/readable.hpp"
#include "zlane/reduce.hpp"
#include "zlane/runs.hpp"
#include "zlane/scan.hpp"
#include "zlane/slices.hpp"
#include "zlane/sort.hpp"
#include "zlane/status.hpp"
#include "zlane/stream.hpp"
#include "zlane/unshuffle.hpp"

namespace zlane {

/// The library's version, as "major.minor.patch".
ZLANE_API const char* version();

}  // namespace zlane
