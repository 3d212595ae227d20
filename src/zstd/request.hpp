// A batch whose arguments have been checked, for the kernels or the CPU decoder.
#pragma once

#include <array>
#include <atomic>

#include "runtime/recording.hpp"
#include "zstd/layout.hpp"
#include "zstd/limits.hpp"

namespace zlane::zstd {

/// For a request whose capacity `is_slice`.
struct SliceStep {
    Address state = 0;
    bool is_first = false;
    /// The result of the items that have not ended after it. Without one they are left as they are.
    std::optional<Code> rest{};
};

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
    SliceStep slice{};
};

/// For items that the host has. They are empty on a device that needs none.
Extents extents_of(const detail::Backend& backend, std::span<const Item> items);

Result<std::uint64_t> scratch_bytes_for(const detail::Backend& backend, const Capacity& capacity);

Status record(detail::Recording& recording, const Request& request);

/// The same, with what the caller's options ask for.
Status record(detail::Recording& recording, Request request, const DecodeOptions& options);

}  // namespace zlane::zstd
