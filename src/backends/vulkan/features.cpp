#include "backends/vulkan/features.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace zlane::detail::vulkan {
namespace {

struct Place {
    const char* structure;
    VkStructureType type;
    std::size_t offset;
};

/// A feature that was once an extension is in its version's structure, and also in one of its own.
struct Feature {
    const char* name;
    std::array<Place, 2> places;
};

#define ZLANE_PLACE(member, Name, TYPE)                                     \
    Place {                                                                 \
        "VkPhysicalDevice" #Name, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, \
            offsetof(VkPhysicalDevice##Name, member)                        \
    }
#define ZLANE_CORE(name)                                          \
    Feature {                                                     \
#name, {                                                  \
            ZLANE_PLACE(features.name, Features2, FEATURES_2),    \
                ZLANE_PLACE(features.name, Features2, FEATURES_2) \
        }                                                         \
    }
#define ZLANE_PROMOTED(name, minor, Name, TYPE)                                       \
    Feature {                                                                         \
#name, {                                                                      \
            ZLANE_PLACE(name, Vulkan1##minor##Features, VULKAN_1_##minor##_FEATURES), \
                ZLANE_PLACE(name, Name##Features, TYPE##_FEATURES)                    \
        }                                                                             \
    }

constexpr std::array features{
    ZLANE_CORE(shaderInt16),
    ZLANE_CORE(shaderInt64),
    ZLANE_PROMOTED(bufferDeviceAddress, 2, BufferDeviceAddress, BUFFER_DEVICE_ADDRESS),
    ZLANE_PROMOTED(scalarBlockLayout, 2, ScalarBlockLayout, SCALAR_BLOCK_LAYOUT),
    ZLANE_PROMOTED(storageBuffer8BitAccess, 2, 8BitStorage, 8BIT_STORAGE),
    ZLANE_PROMOTED(vulkanMemoryModel, 2, VulkanMemoryModel, VULKAN_MEMORY_MODEL),
    ZLANE_PROMOTED(vulkanMemoryModelDeviceScope, 2, VulkanMemoryModel, VULKAN_MEMORY_MODEL),
    ZLANE_PROMOTED(subgroupSizeControl, 3, SubgroupSizeControl, SUBGROUP_SIZE_CONTROL),
    ZLANE_PROMOTED(computeFullSubgroups, 3, SubgroupSizeControl, SUBGROUP_SIZE_CONTROL),
};

#undef ZLANE_PROMOTED
#undef ZLANE_CORE
#undef ZLANE_PLACE

/// Null if the chain has no structure that holds the feature.
const VkBool32* find(const Feature& feature, const VkPhysicalDeviceFeatures2& chain) {
    for (auto* link = reinterpret_cast<const VkBaseInStructure*>(&chain); link; link = link->pNext) {
        for (const Place& place : feature.places) {
            if (link->sType != place.type) continue;
            return reinterpret_cast<const VkBool32*>(reinterpret_cast<const char*>(link) + place.offset);
        }
    }
    return nullptr;
}

}  // namespace

FeatureChain::FeatureChain()
    : v13(blank<VkPhysicalDeviceVulkan13Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)),
      v12(blank<VkPhysicalDeviceVulkan12Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                  &v13)),
      core(blank<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v12)) {}

std::vector<const char*> required_features() {
    std::vector<const char*> names;
    names.reserve(features.size());
    for (const Feature& feature : features) names.push_back(feature.name);
    return names;
}

const char* missing_feature(const VkPhysicalDeviceFeatures2& chain) {
    for (const Feature& feature : features) {
        const VkBool32* flag = find(feature, chain);
        if (!flag || !*flag) return feature.name;
    }
    return nullptr;
}

Status enable_features(std::span<const char* const> names, VkPhysicalDeviceFeatures2& chain) {
    std::vector<VkBool32*> flags;
    for (const std::string_view name : names) {
        const auto feature = std::find_if(features.begin(), features.end(),
                                          [&](const Feature& known) { return known.name == name; });
        if (feature == features.end()) {
            return {Code::invalid_argument, std::string(name) + " is not a feature that zlane requires"};
        }
        flags.push_back(const_cast<VkBool32*>(find(*feature, chain)));
        if (!flags.back()) {
            return {Code::invalid_argument, std::string("the chain has no ") + feature->places[0].structure +
                                                ", with its sType set, to hold " + feature->name};
        }
    }
    for (VkBool32* flag : flags) *flag = VK_TRUE;
    return {};
}

}  // namespace zlane::detail::vulkan
