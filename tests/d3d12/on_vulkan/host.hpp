// A Vulkan device with what the HLSL needs: its table of views as a descriptor set, and its root constants.
#pragma once

#include <zlane/vulkan.hpp>

#include "runtime/backend.hpp"

namespace zlane::test {

/// It is the first Vulkan device, and lives as long as the process.
struct HlslHost {
    static constexpr std::uint32_t views = 65536;
    struct Call {
        std::array<std::byte, detail::max_argument_bytes> arguments{};
        std::uint64_t grid = 0;
    };

    static Result<const HlslHost*> get();

    std::optional<Device> adopted;  ///< For memory, and for lists that are timed and submitted.
    VkDevice device = VK_NULL_HANDLE;
    VkPipelineLayout layout = VK_NULL_HANDLE;
    VkDescriptorSet table = VK_NULL_HANDLE;
};

inline Status succeeded(VkResult result, const std::string& what) {
    return result >= 0 ? Status()
                       : Status(Code::device_error, what + " failed with " + std::to_string(result));
}

}  // namespace zlane::test
