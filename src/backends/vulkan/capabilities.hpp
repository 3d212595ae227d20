// What zlane needs from a physical device, and what it learns about one.
#pragma once

#include "backends/vulkan/loader.hpp"
#include "runtime/backend.hpp"

namespace zlane::detail::vulkan {

struct Capabilities {
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    DeviceInfo info;
    Traits traits;
    VkPhysicalDeviceMemoryProperties memory{};
    std::vector<const char*> extensions;  ///< That a VkDevice must enable.
    std::vector<VkQueueFamilyProperties> families;
    std::uint32_t best_family = 0;
    double seconds_per_tick = 0;
    bool pin_wave_size = false;  ///< The device has several, so pipelines must name one.
};

/// If the device will not do, `info.problem` says why.
Capabilities examine(const Instance& instance, VkPhysicalDevice device, std::string id);

}  // namespace zlane::detail::vulkan
