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

constexpr Place uniform_place =
    ZLANE_PLACE(shaderSubgroupUniformControlFlow, ShaderSubgroupUniformControlFlowFeaturesKHR,
                SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR);
constexpr Place maximal_place{"VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR",
                              MaximalReconvergenceFeatures::type,
                              offsetof(MaximalReconvergenceFeatures, shaderMaximalReconvergence)};

constexpr std::array features{
    ZLANE_CORE(shaderInt16),
    ZLANE_CORE(shaderInt64),
    ZLANE_PROMOTED(bufferDeviceAddress, 2, BufferDeviceAddress, BUFFER_DEVICE_ADDRESS),
    ZLANE_PROMOTED(storageBuffer8BitAccess, 2, 8BitStorage, 8BIT_STORAGE),
    ZLANE_PROMOTED(vulkanMemoryModel, 2, VulkanMemoryModel, VULKAN_MEMORY_MODEL),
    ZLANE_PROMOTED(subgroupSizeControl, 3, SubgroupSizeControl, SUBGROUP_SIZE_CONTROL),
    ZLANE_PROMOTED(computeFullSubgroups, 3, SubgroupSizeControl, SUBGROUP_SIZE_CONTROL),
    Feature{uniform_feature, {uniform_place, uniform_place}},
    Feature{maximal_feature, {maximal_place, maximal_place}},
    // No kernel uses these two. A caller may still hold a list from a version that required them.
    ZLANE_PROMOTED(scalarBlockLayout, 2, ScalarBlockLayout, SCALAR_BLOCK_LAYOUT),
    ZLANE_PROMOTED(vulkanMemoryModelDeviceScope, 2, VulkanMemoryModel, VULKAN_MEMORY_MODEL),
};

#undef ZLANE_PROMOTED
#undef ZLANE_CORE
#undef ZLANE_PLACE

/// Null if zlane knows none of that name.
const Feature* feature_named(std::string_view name) {
    for (const Feature& feature : features) {
        if (feature.name == name) return &feature;
    }
    return nullptr;
}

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

FeatureChain::FeatureChain(std::span<const char* const> names)
    : core(blank<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)) {
    const auto link = [&]<class Structure>(Structure& structure, VkStructureType type) {
        structure = blank<Structure>(type, core.pNext);
        const bool wanted = std::ranges::any_of(names, [&](const char* name) {
            return std::ranges::count(feature_named(name)->places, type, &Place::type) != 0;
        });
        if (wanted) core.pNext = &structure;
    };
    link(v12_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    link(size_control_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES);
    link(uniform_, uniform_place.type);
    link(maximal_, maximal_place.type);
}

bool is_on(std::string_view name, const VkPhysicalDeviceFeatures2& chain) {
    const VkBool32* flag = find(*feature_named(name), chain);
    return flag && *flag;
}

const char* missing_feature(std::span<const char* const> names, const VkPhysicalDeviceFeatures2& chain) {
    for (const char* name : names) {
        if (!is_on(name, chain)) return name;
    }
    return nullptr;
}

Status enable_features(const Requirements& wanted, VkPhysicalDeviceFeatures2& chain) {
    std::vector<VkBool32*> flags;
    for (const std::string_view name : wanted.features) {
        const Feature* feature = feature_named(name);
        if (!feature)
            return {Code::invalid_argument, std::string(name) + " is not a feature that zlane requires"};
        if (const VkBool32* flag = find(*feature, chain)) {
            flags.push_back(const_cast<VkBool32*>(flag));
        } else if (!wanted.optional) {
            return {Code::invalid_argument, std::string("the chain has no ") + feature->places[0].structure +
                                                ", with its sType set, to hold " + feature->name};
        }
    }
    for (VkBool32* flag : flags) *flag = VK_TRUE;
    return {};
}

}  // namespace zlane::detail::vulkan
