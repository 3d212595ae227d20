// WebGPU has no memory that the host and the device both reach. So a `Memory::host` buffer is two, and a
// list's steps use the twin on the device. What they read of it is uploaded before they run, and what they
// write is downloaded afterwards.
#pragma once

#include "backends/webgpu/backend.hpp"

namespace zlane::detail::webgpu {

enum class HostUse { read, written_by_copy, written_by_kernel };

/// Keeps one part of such a buffer in step with its twin.
struct HostTransfer {
    slots::Extent extent;
    HostUse use;
    WebGpuBackend::Readback readback{};
    std::vector<std::uint8_t> before{};  ///< What was uploaded of a view that a kernel writes.

    /// Writes through the queue, which takes effect before whatever is submitted next.
    Status upload(WebGpuBackend& backend);

    /// Goes into the encoder after the steps.
    Status encode_readback(WebGpuBackend& backend, void* encoder);

    /// Once that encoder's work has ended.
    Status download(WebGpuBackend& backend);
};

/// Adds a transfer, unless that part has one already.
void note_transfer(std::vector<HostTransfer>& transfers, const slots::Extent& extent, HostUse use);

}  // namespace zlane::detail::webgpu
