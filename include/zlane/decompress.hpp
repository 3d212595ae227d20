// Zstandard in one call: hand over bytes, get bytes or a device buffer. loader.hpp has the general form.
#pragma once

#include <cstdint>
#include <vector>

#include "zlane/dictionary.hpp"
#include "zlane/frames.hpp"

namespace zlane {

struct DecompressOptions {
    bool verify_checksums = true;
    /// Larger content fails with `output_too_small`, and no more than this is allocated for it.
    std::uint64_t max_output_bytes = UINT64_MAX;
    Dictionaries dictionaries{};
    Trailing trailing = Trailing::error;
};

/// Decodes any run of frames and skippable frames, and returns the content. Empty input gives empty content.
ZLANE_API Result<std::vector<std::uint8_t>> decompress(const Device& device, Bytes input,
                                                       const DecompressOptions& options = {});

/// The same, but the content stays in device memory.
ZLANE_API Result<Buffer> decompress_to_buffer(const Device& device, Bytes input,
                                              const DecompressOptions& options = {});

/// The same, but the content goes to the start of the caller's host memory, and its size comes back.
ZLANE_API Result<std::uint64_t> decompress_into(const Device& device, WritableBytes output, Bytes input,
                                                const DecompressOptions& options = {});

}  // namespace zlane
