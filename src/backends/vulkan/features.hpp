// The features that the kernels use, and finding them in a chain of feature structures.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "backends/vulkan/loader.hpp"

namespace zlane::detail::vulkan {

using zlane::vulkan::Requirements;

/// For the capabilities that the kernels declare. What else a device needs depends on its waves: see
/// capabilities.cpp.
constexpr std::array<const char*, 5> kernel_features{"shaderInt16", "shaderInt64", "bufferDeviceAddress",
                                                     "storageBuffer8BitAccess", "vulkanMemoryModel"};
constexpr const char* pinned_waves_feature = "subgroupSizeControl";
constexpr const char* full_waves_feature = "computeFullSubgroups";
constexpr const char* uniform_feature = "shaderSubgroupUniformControlFlow";
constexpr const char* maximal_feature = "shaderMaximalReconvergence";

/// VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR, which headers before 2024 lack.
struct MaximalReconvergenceFeatures {
    static constexpr auto type = static_cast<VkStructureType>(1000434000);

    VkStructureType sType;
    void* pNext;
    VkBool32 shaderMaximalReconvergence;
};

/// Its parts point at each other, so it stays where it is made.
class FeatureChain {
public:
    /// With room for these features, all off. It links no other structure, as the driver may not know it.
    explicit FeatureChain(std::span<const char* const> names);
    FeatureChain(const FeatureChain&) = delete;
    FeatureChain& operator=(const FeatureChain&) = delete;

    VkPhysicalDeviceFeatures2 core;

private:
    VkPhysicalDeviceVulkan12Features v12_;
    VkPhysicalDeviceSubgroupSizeControlFeatures size_control_;
    VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR uniform_;
    MaximalReconvergenceFeatures maximal_;
};

/// False also if the chain has no structure for it.
bool is_on(std::string_view name, const VkPhysicalDeviceFeatures2& chain);

/// The first of these that is not on, or null.
const char* missing_feature(std::span<const char* const> names, const VkPhysicalDeviceFeatures2& chain);

/// As zlane::vulkan::enable.
Status enable_features(const Requirements& wanted, VkPhysicalDeviceFeatures2& chain);

}  // namespace zlane::detail::vulkan
