// What zlane needs from a physical device, and what it learns about one.
#pragma once

#include "backends/vulkan/features.hpp"
#include "backends/vulkan/heaps.hpp"
#include "backends/vulkan/spirv.hpp"
#include "runtime/backend.hpp"

namespace zlane::detail::vulkan {

/// The most threads that any kernel has in a group.
constexpr std::uint32_t largest_group = 256;

/// What a VkDevice enables in order to have one kind of reconvergence.
struct ReconvergenceOption {
    Reconvergence kind;
    const char* feature;
    const char* extension;
};

struct Capabilities {
    /// `required`, and what `reconvergence` needs.
    [[nodiscard]] Requirements to_enable() const;
    /// The strongest promise whose feature the chain turns on.
    [[nodiscard]] Reconvergence strongest_in(const VkPhysicalDeviceFeatures2& chain) const;
    /// Whether kernels are to use waves of which the driver promises too little.
    [[nodiscard]] bool waves_need_a_probe() const;
    [[nodiscard]] bool needs_probes() const { return info.software || waves_need_a_probe(); }
    /// Leaves the operations that use no waves.
    void rule_out_waves(const std::string& reason);

    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    DeviceInfo info;
    Traits traits;
    MemoryLimits memory;
    Requirements required;
    std::vector<VkQueueFamilyProperties> families;
    std::uint32_t best_family = 0;
    double seconds_per_tick = 0;

    bool pin_wave_size = false;   ///< The device has several, and pipelines name one.
    bool full_waves = false;      ///< Pipelines ask that no wave has lanes missing.
    bool waves_promised = false;  ///< Those two, or having one size, make waves sure to be as `info` says.

    std::vector<ReconvergenceOption> reconvergence_options;  ///< That the driver offers, strongest first.
    Reconvergence reconvergence = Reconvergence::none;       ///< What pipelines ask for.
    bool known_to_reconverge = false;  ///< The whole test suite has passed on this driver without asking.
};

/// From the driver's answers alone. If the device will not do, `info.problem` says why.
Capabilities examine(const Instance& instance, VkPhysicalDevice device, std::string id);

}  // namespace zlane::detail::vulkan
