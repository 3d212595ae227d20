// A kernel as the build embeds it: one source, compiled for each GPU API that the build has.
#pragma once

#include <cstdint>
#include <span>

namespace zlane::detail {

/// Vulkan promises no more push constants.
constexpr std::uint32_t max_argument_bytes = 128;

struct Kernel {
    const char* name;   ///< With its variant.
    const char* entry;  ///< As in KERNEL().
    std::span<const std::uint8_t> spirv;
    std::span<const std::uint8_t> fatbin;
};

}  // namespace zlane::detail
