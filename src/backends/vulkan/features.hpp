// The features that the kernels need, and finding them in a chain of feature structures.
#pragma once

#include <span>

#include "backends/vulkan/loader.hpp"

namespace zlane::detail::vulkan {

/// A chain with room for every required feature. Its parts point at each other, so it stays where it is made.
struct FeatureChain {
    FeatureChain();
    FeatureChain(const FeatureChain&) = delete;
    FeatureChain& operator=(const FeatureChain&) = delete;

    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceFeatures2 core;
};

std::vector<const char*> required_features();

/// The first required feature that is off or absent, or null.
const char* missing_feature(const VkPhysicalDeviceFeatures2& chain);

/// Turns on all of these required features, or none.
Status enable_features(std::span<const char* const> names, VkPhysicalDeviceFeatures2& chain);

}  // namespace zlane::detail::vulkan
