#include "backends/vulkan/capabilities.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include "backends/vulkan/features.hpp"
#include "backends/vulkan/tuning.hpp"

namespace zlane::detail::vulkan {
namespace {

constexpr VkSubgroupFeatureFlags wave_operations =
    VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
    VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT |
    VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;

/// A driver that is layered over another API, such as MoltenVK, offers this and must have it enabled.
constexpr const char* portability_subset = "VK_KHR_portability_subset";

std::string feature_problem(const Instance& instance, VkPhysicalDevice device) {
    FeatureChain offered;
    instance.vkGetPhysicalDeviceFeatures2(device, &offered.core);
    const char* missing = missing_feature(offered.core);
    return missing ? std::string("it lacks the Vulkan feature ") + missing : "";
}

bool has_extension(const Instance& instance, VkPhysicalDevice device, const char* name) {
    std::uint32_t count = 0;
    instance.vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr);
    std::vector<VkExtensionProperties> extensions(count);
    instance.vkEnumerateDeviceExtensionProperties(device, nullptr, &count, extensions.data());
    return std::any_of(extensions.begin(), extensions.end(), [&](const VkExtensionProperties& extension) {
        return std::strcmp(extension.extensionName, name) == 0;
    });
}

/// A compute-only family if there is one:
/// NVIDIA's keeps twice as many groups with much shared memory resident.
bool choose_queue(const Instance& instance, VkPhysicalDevice device, Capabilities& found) {
    std::uint32_t count = 0;
    instance.vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
    found.families.resize(count);
    instance.vkGetPhysicalDeviceQueueFamilyProperties(device, &count, found.families.data());
    for (const VkQueueFlags unwanted : {VkQueueFlags{VK_QUEUE_GRAPHICS_BIT}, VkQueueFlags{0}}) {
        for (std::uint32_t family = 0; family < count; ++family) {
            const VkQueueFlags flags = found.families[family].queueFlags;
            if (!(flags & VK_QUEUE_COMPUTE_BIT) || (flags & unwanted)) continue;
            found.best_family = family;
            return true;
        }
    }
    return false;
}

/// Core Vulkan does not tell a GPU's size. Too large a guess costs only some groups that find no work.
std::uint32_t resident_threads(const Instance& instance, VkPhysicalDevice device, bool software) {
    if (software) return 256 * std::max(std::thread::hardware_concurrency(), 1U);
    if (!has_extension(instance, device, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) return 1 << 18;
    auto size = blank<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
    auto all = blank<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &size);
    instance.vkGetPhysicalDeviceProperties2(device, &all);
    return size.shaderSMCount * size.shaderWarpsPerSM * 32;
}

/// Vulkan promises none. NVIDIA's GPUs give it, and so does lavapipe, which runs groups on threads.
bool gives_forward_progress(const VkPhysicalDeviceProperties& device) {
    return device.vendorID == nvidia_tuning.vendor_id ||
           (device.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU && device.vendorID == VK_VENDOR_ID_MESA);
}

}  // namespace

Capabilities examine(const Instance& instance, VkPhysicalDevice device, std::string id) {
    VkPhysicalDeviceProperties basic;
    instance.vkGetPhysicalDeviceProperties(device, &basic);

    Capabilities found;
    found.physical_device = device;
    DeviceInfo& info = found.info;
    info.kind = DeviceKind::vulkan;
    info.id = std::move(id);
    info.name = basic.deviceName;
    info.software = basic.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (basic.apiVersion < VK_API_VERSION_1_3) {
        info.problem = "its driver is older than Vulkan 1.3";
        return found;
    }
    const Result<VendorTuning> tuning = choose_tuning(basic.vendorID);
    if (!tuning) {
        info.problem = tuning.status().message();
        return found;
    }
    found.traits.tuning = *tuning;

    auto v13 =
        blank<VkPhysicalDeviceVulkan13Properties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
    auto v11 = blank<VkPhysicalDeviceVulkan11Properties>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &v13);
    auto all = blank<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11);
    instance.vkGetPhysicalDeviceProperties2(device, &all);
    instance.vkGetPhysicalDeviceMemoryProperties(device, &found.memory);
    if (has_extension(instance, device, portability_subset)) found.extensions.push_back(portability_subset);

    found.pin_wave_size = v13.minSubgroupSize != v13.maxSubgroupSize;
    info.wave_size = std::clamp(tuning->wave_size, v13.minSubgroupSize, v13.maxSubgroupSize);
    info.max_buffer_bytes = std::min(v11.maxMemoryAllocationSize, v13.maxBufferSize);
    for (std::uint32_t heap = 0; heap < found.memory.memoryHeapCount; ++heap) {
        if (!(found.memory.memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)) continue;
        info.memory_bytes = std::max<std::uint64_t>(info.memory_bytes, found.memory.memoryHeaps[heap].size);
    }
    found.traits.shared_bytes = basic.limits.maxComputeSharedMemorySize;
    found.traits.indirect = true;
    found.traits.forward_progress = tuning->uses_forward_progress && gives_forward_progress(basic);
    found.seconds_per_tick = static_cast<double>(basic.limits.timestampPeriod) / 1e9;
    found.traits.max_groups = basic.limits.maxComputeWorkGroupCount[0];
    found.traits.resident_threads = resident_threads(instance, device, info.software);

    if ((v11.subgroupSupportedOperations & wave_operations) != wave_operations) {
        found.traits.wave_problem =
            "it lacks subgroup vote, ballot, shuffle, relative shuffle or arithmetic operations";
    } else if (info.wave_size < 4) {
        found.traits.wave_problem = "its subgroups have fewer than 4 lanes";
    } else if (found.pin_wave_size && !(v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT)) {
        found.traits.wave_problem = "its subgroup size varies, and cannot be pinned";
    }

    if (!choose_queue(instance, device, found)) {
        info.problem = "it has no compute queue";
    } else if (found.traits.shared_bytes < 32 * 1024) {
        info.problem = "its workgroups have less than 32 KiB of shared memory";
    } else if (basic.limits.maxComputeWorkGroupInvocations < 256) {
        info.problem = "its workgroups have fewer than 256 invocations";
    } else {
        info.problem = feature_problem(instance, device);
    }
    return found;
}

}  // namespace zlane::detail::vulkan
