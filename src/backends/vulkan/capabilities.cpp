#include "backends/vulkan/capabilities.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "backends/tuning.hpp"

namespace zlane::detail::vulkan {
namespace {

constexpr VkSubgroupFeatureFlags wave_operations =
    VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
    VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT |
    VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;

/// A driver that is layered over another API, such as MoltenVK, offers this and must have it enabled.
constexpr const char* portability_subset = "VK_KHR_portability_subset";

constexpr std::array<ReconvergenceOption, 2> known_reconvergence{{
    {Reconvergence::maximal, maximal_feature, "VK_KHR_shader_maximal_reconvergence"},
    {Reconvergence::uniform, uniform_feature, VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME},
}};

/// All that the driver says of a device of Vulkan 1.2 or later. What it does not know stays zero.
struct Answers {
    Answers(const Instance& instance, VkPhysicalDevice device, const VkPhysicalDeviceProperties& properties)
        : basic(properties),
          is_1_3(std::min(basic.apiVersion, instance.api_version) >= VK_API_VERSION_1_3),
          extensions([&](std::uint32_t* count, VkExtensionProperties* listed) {
              return instance.vkEnumerateDeviceExtensionProperties(device, nullptr, count, listed);
          }),
          features(known_features()) {
        instance.vkGetPhysicalDeviceFeatures2(device, &features.core);

        auto all = blank<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
        const auto link = [&](auto& structure, VkStructureType type) {
            structure.sType = type;
            structure.pNext = std::exchange(all.pNext, &structure);
        };
        link(v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
        link(driver, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
        if (knows_sizes()) link(sizes, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
        if (is_1_3) link(buffers, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES);
        if (extensions.has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME))
            link(multiprocessors, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
        instance.vkGetPhysicalDeviceProperties2(device, &all);
    }

    [[nodiscard]] bool knows_sizes() const {
        return is_1_3 || extensions.has(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    }

    /// Those that the driver may be asked about.
    [[nodiscard]] std::vector<const char*> known_features() const {
        std::vector<const char*> names(kernel_features.begin(), kernel_features.end());
        if (knows_sizes()) names.insert(names.end(), {pinned_waves_feature, full_waves_feature});
        for (const ReconvergenceOption& option : known_reconvergence) {
            if (extensions.has(option.extension)) names.push_back(option.feature);
        }
        return names;
    }

    VkPhysicalDeviceProperties basic;
    bool is_1_3;
    Extensions extensions;
    FeatureChain features;
    VkPhysicalDeviceVulkan11Properties v11{};
    VkPhysicalDeviceDriverProperties driver{};
    VkPhysicalDeviceSubgroupSizeControlProperties sizes{};
    VkPhysicalDeviceMaintenance4Properties buffers{};
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV multiprocessors{};
};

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

/// Core Vulkan does not tell a GPU's size, but an extension of NVIDIA's does.
void find_size(Traits& traits, const Answers& answers, bool software) {
    traits.resident_threads =
        32 * answers.multiprocessors.shaderSMCount * answers.multiprocessors.shaderWarpsPerSM;
    if (traits.resident_threads == 0) guess_size(traits, software);
}

/// Vulkan promises none. NVIDIA's GPUs give it, and so does lavapipe, which runs groups on threads.
bool gives_forward_progress(const VkPhysicalDeviceProperties& device) {
    return device.vendorID == nvidia_tuning.vendor_id ||
           (device.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU && device.vendorID == VK_VENDOR_ID_MESA);
}

void examine_memory(const Instance& instance, const Answers& answers, Capabilities& found) {
    VkPhysicalDeviceMemoryProperties& offered = found.memory.offered;
    instance.vkGetPhysicalDeviceMemoryProperties(found.physical_device, &offered);
    found.memory.most_blocks = answers.basic.limits.maxMemoryAllocationCount;
    found.memory.largest_block = answers.v11.maxMemoryAllocationSize;
    std::uint64_t largest_heap = 0;
    for (const VkMemoryHeap& heap : std::span(offered.memoryHeaps, offered.memoryHeapCount)) {
        largest_heap = std::max<std::uint64_t>(largest_heap, heap.size);
        if (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            found.info.memory_bytes = std::max<std::uint64_t>(found.info.memory_bytes, heap.size);
    }
    const std::uint64_t largest_buffer = answers.is_1_3 ? answers.buffers.maxBufferSize : UINT64_MAX;
    found.info.max_buffer_bytes = std::min({found.memory.largest_block, largest_heap, largest_buffer});
}

/// Settles the wave size, and what a VkDevice needs in order to keep to it.
void examine_waves(const Answers& answers, Capabilities& found) {
    const auto& sizes = answers.sizes;
    const bool one_size = answers.knows_sizes() && sizes.minSubgroupSize == sizes.maxSubgroupSize;
    found.pin_wave_size = !one_size && is_on(pinned_waves_feature, answers.features.core) &&
                          (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT);
    found.full_waves = is_on(full_waves_feature, answers.features.core);
    found.waves_promised = found.full_waves && (one_size || found.pin_wave_size);
    if (found.pin_wave_size) found.required.features.push_back(pinned_waves_feature);
    if (found.full_waves) found.required.features.push_back(full_waves_feature);
    if (!answers.is_1_3 && (found.pin_wave_size || found.full_waves))
        found.required.extensions.push_back(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);

    std::uint32_t& size = found.info.wave_size;
    size = answers.v11.subgroupSize;
    // A pipeline that names its size may have only so many waves in a group.
    const auto too_narrow = [&] {
        return found.pin_wave_size &&
               std::uint64_t{size} * sizes.maxComputeWorkgroupSubgroups < largest_group;
    };
    if (found.pin_wave_size) {
        size = std::clamp(found.traits.tuning.wave_size, sizes.minSubgroupSize, sizes.maxSubgroupSize);
        while (size < sizes.maxSubgroupSize && too_narrow()) size *= 2;
    }

    if ((answers.v11.subgroupSupportedOperations & wave_operations) != wave_operations) {
        found.rule_out_waves(
            "it lacks subgroup vote, ballot, shuffle, relative shuffle or arithmetic operations");
    } else if (size < 4) {
        found.rule_out_waves("its subgroups have fewer than 4 lanes");
    } else if (too_narrow()) {
        found.rule_out_waves("its workgroups hold too few subgroups for 256 invocations");
    } else if (!one_size && !found.pin_wave_size && answers.basic.vendorID == intel_tuning.vendor_id) {
        // Intel's compilers choose a size for each kernel, so a probe's size says nothing of the next one's.
        found.rule_out_waves("its subgroup size varies, and cannot be pinned");
    }
}

void examine_reconvergence(const Answers& answers, Capabilities& found) {
    for (const ReconvergenceOption& option : known_reconvergence) {
        if (is_on(option.feature, answers.features.core)) found.reconvergence_options.push_back(option);
    }
    found.reconvergence = found.strongest_in(answers.features.core);
    found.known_to_reconverge = answers.driver.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
}

/// Why no kernel can run; empty if they can.
std::string basic_problem(const Answers& answers) {
    const VkPhysicalDeviceLimits& limits = answers.basic.limits;
    if (limits.maxComputeSharedMemorySize < 32 * 1024)
        return "its workgroups have less than 32 KiB of shared memory";
    if (std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]) < largest_group)
        return "its workgroups have fewer than 256 invocations";
    const char* missing = missing_feature(kernel_features, answers.features.core);
    return missing ? std::string("it lacks the Vulkan feature ") + missing : "";
}

}  // namespace

Requirements Capabilities::to_enable() const {
    Requirements all = required;
    for (const ReconvergenceOption& option : reconvergence_options) {
        if (option.kind != reconvergence) continue;
        all.features.push_back(option.feature);
        all.extensions.push_back(option.extension);
    }
    return all;
}

Reconvergence Capabilities::strongest_in(const VkPhysicalDeviceFeatures2& chain) const {
    for (const ReconvergenceOption& option : reconvergence_options) {
        if (is_on(option.feature, chain)) return option.kind;
    }
    return Reconvergence::none;
}

bool Capabilities::waves_need_a_probe() const {
    const bool reconverges = reconvergence == Reconvergence::maximal || known_to_reconverge;
    return traits.wave_problem.empty() && !(waves_promised && reconverges);
}

void Capabilities::rule_out_waves(const std::string& reason) { detail::rule_out_waves(info, traits, reason); }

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
    if (basic.apiVersion < VK_API_VERSION_1_2) {
        info.problem = "its driver is older than Vulkan 1.2";
        return found;
    }
    const Result<VendorTuning> tuning = choose_tuning(basic.vendorID);
    if (!tuning) {
        info.problem = tuning.status().message();
        return found;
    }
    found.traits.tuning = *tuning;

    const Answers answers(instance, device, basic);
    info.driver = std::string(answers.driver.driverName) + " " + answers.driver.driverInfo;
    found.required.features.assign(kernel_features.begin(), kernel_features.end());
    if (answers.extensions.has(portability_subset)) found.required.extensions.push_back(portability_subset);
    found.traits.shared_bytes = basic.limits.maxComputeSharedMemorySize;
    found.traits.indirect = found.traits.copies_by_buffer = true;
    found.traits.forward_progress = tuning->uses_forward_progress && gives_forward_progress(basic);
    found.seconds_per_tick = static_cast<double>(basic.limits.timestampPeriod) / 1e9;
    found.traits.max_groups = basic.limits.maxComputeWorkGroupCount[0];
    find_size(found.traits, answers, info.software);
    examine_memory(instance, answers, found);
    examine_waves(answers, found);
    examine_reconvergence(answers, found);
    info.problem = choose_queue(instance, device, found) ? basic_problem(answers) : "it has no compute queue";
    return found;
}

}  // namespace zlane::detail::vulkan
