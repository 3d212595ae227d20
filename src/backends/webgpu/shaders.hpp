// From a lowered kernel to the WGSL that a device compiles: its constants, the prelude, and the kernel.
#pragma once

#include <string>
#include <vector>

#include "backends/slots/views.hpp"
#include "backends/webgpu/driver.hpp"

namespace zlane::detail::webgpu {

/// dialect/wgsl/memory.wgsl has room for this many views.
constexpr std::uint32_t most_slots = 16;

/// What kernels leave of the device's shared memory: for the word of the prelude's `agreed`, and because
/// WebGPU rounds each array up to 16 bytes.
constexpr std::uint32_t spare_shared_bytes = 256;

/// What a pipeline takes for granted of the view in one slot. The defaults take nothing.
struct Role {
    std::uint32_t provenances = UINT32_MAX;  ///< As in `slots::View`.
    bool is_written = true;
    bool in_vectors = false;

    bool operator==(const Role&) const = default;
};

/// A pipeline's slots. The first are atomic, and those can hold any view.
///
/// In a *general* pipeline every access tries every slot, so it serves any dispatch that has few enough
/// views. An *exact* one knows the slots that each address can lie in, and serves only views in the same
/// roles.
struct Shape {
    std::uint32_t slots = 0;
    std::uint32_t atomic = 0;
    std::vector<Role> roles{};  ///< One for each slot, if it is exact.

    bool operator==(const Shape&) const = default;
    [[nodiscard]] bool is_exact() const { return !roles.empty(); }
    [[nodiscard]] bool holds(const Shape& need) const {
        return is_exact() || need.is_exact() ? *this == need : slots >= need.slots && atomic >= need.atomic;
    }
};

/// What serves the kernel in most uses. Every slot lengthens each of its accesses, and its time to build.
Shape usual_shape(const Kernel& kernel, const Traits& traits);

/// A shape for a dispatch that needs more than the usual one. It is rounded up, so that few are built.
Shape wider_shape(const Shape& usual, const Shape& need, const Traits& traits);

/// The least general shape that holds a dispatch's views, and the exact one.
Shape shape_for(std::span<const slots::View> views);
Shape exact_shape_for(std::span<const slots::View> views);

/// With `wave_is_subgroup`, every kernel's subgroups are known to have `info.wave_size` lanes.
std::string shader_text(const Kernel& kernel, const Shape& shape, const Backend& backend,
                        const Description& device, bool wave_is_subgroup);

}  // namespace zlane::detail::webgpu
