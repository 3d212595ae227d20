// A batch whose arguments have been checked, for the kernels or the CPU decoder.
#pragma once

#include <atomic>

#include "runtime/recording.hpp"
#include "zstd/layout.hpp"
#include "zstd/limits.hpp"

namespace zlane::zstd {

struct Request {
    Batch batch;
    Capacity capacity;
    Span scratch;
    bool verify_checksums = true;
    dialect::Presets presets{};
    Address frame_ends = 0;  ///< If given, room for a FrameEnd for each block.
    /// If given, `cpu` stops between two blocks once this is set, and its results mean nothing.
    const std::atomic<bool>* cancelled = nullptr;
};

Status record(detail::Recording& recording, const Request& request);

}  // namespace zlane::zstd
