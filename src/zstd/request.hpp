// A batch whose arguments have been checked, for the kernels or the CPU decoder.
#pragma once

#include <array>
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
    std::array<Span, 2> histories{};  ///< What the presets point into: dictionaries, and a stream's window.
    Address frame_ends = 0;           ///< If given, room for a FrameEnd for each block.
    /// If given, `cpu` stops between two blocks once this is set, and its results mean nothing.
    const std::atomic<bool>* cancelled = nullptr;
};

/// For items that the host has. They are empty on a device that needs none.
Extents extents_of(const detail::Backend& backend, std::span<const Item> items);

Status record(detail::Recording& recording, const Request& request);

}  // namespace zlane::zstd
