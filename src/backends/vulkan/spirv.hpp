// The little that zlane reads from a kernel's SPIR-V, and adds to it.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/kernel.hpp"

namespace zlane::detail::vulkan {

/// What a pipeline is promised about lanes that have branched apart. Core Vulkan rejoins them only if their
/// whole group reached the branch together.
enum class Reconvergence {
    none,
    uniform,  ///< A wave that enters a branch or a loop whole, and leaves by its end, is whole after it.
    maximal,  ///< Also after `break`, `continue` and `return`. This is what the dialect promises to kernels.
};

struct Module {
    /// If the kernel uses waves, its words ask for that reconvergence. It is an execution mode, which no
    /// specialisation constant can set, and which a device that lacks it must not be given.
    Module(const Kernel& kernel, Reconvergence reconvergence);

    std::vector<std::uint32_t> words;
    std::vector<std::uint32_t> capabilities;  ///< By their numbers in the SPIR-V specification.
    bool uses_waves = false;
};

}  // namespace zlane::detail::vulkan
