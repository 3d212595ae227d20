// From a lowered kernel to the WGSL that a device compiles: its constants, the prelude, and the kernel.
#pragma once

#include <string>

#include "backends/webgpu/driver.hpp"

namespace zlane::detail::webgpu {

/// dialect/wgsl/memory.wgsl has room for this many views.
constexpr std::uint32_t most_slots = 16;

/// What kernels leave of the device's shared memory: for the word of the prelude's `agreed`, and because
/// WebGPU rounds each array up to 16 bytes.
constexpr std::uint32_t spare_shared_bytes = 256;

/// A pipeline's slots. The first are atomic, and those can hold any view.
struct Shape {
    std::uint32_t slots = 0;
    std::uint32_t atomic = 0;

    [[nodiscard]] bool holds(Shape need) const { return slots >= need.slots && atomic >= need.atomic; }
};

/// What serves the kernel in most uses. Every slot lengthens each of its accesses, and its time to build.
Shape usual_shape(const Kernel& kernel, const Traits& traits);

/// A shape for a dispatch that needs more than the usual one. It is rounded up, so that few are built.
Shape wider_shape(Shape usual, Shape need, const Traits& traits);

/// With `wave_is_subgroup`, every kernel's subgroups are known to have `info.wave_size` lanes.
std::string shader_text(const Kernel& kernel, Shape shape, const Backend& backend, const Description& device,
                        bool wave_is_subgroup);

}  // namespace zlane::detail::webgpu
