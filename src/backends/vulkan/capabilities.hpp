// What zlane needs from a physical device, and what it learns about one.
#pragma once

#include "backends/vulkan/loader.hpp"
#include "runtime/backend.hpp"

namespace zlane::detail::vulkan {

/// The feature structures, chained. They point at each other, so they stay where they are made.
struct Features {
    Features();
    Features(const Features&) = delete;
    Features& operator=(const Features&) = delete;

    /// Each feature that the kernels need, by name.
    std::vector<std::pair<const char*, VkBool32*>> required();

    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceFeatures2 core;
};

struct Capabilities {
    DeviceInfo info;
    Traits traits;
    VkPhysicalDeviceMemoryProperties memory{};
    std::uint32_t queue_family = 0;
    std::uint32_t timestamp_bits = 0;
    double seconds_per_tick = 0;
    bool pin_wave_size = false;  ///< The device has several, so pipelines must name one.
};

/// If the device will not do, `info.problem` says why.
Capabilities examine(const Instance& instance, unsigned index);

}  // namespace zlane::detail::vulkan
