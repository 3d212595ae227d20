#include "embedding/vulkan_spy.hpp"

#include <algorithm>

#include "backends/vulkan/loader.hpp"

namespace zlane::test::spy {
namespace {

template <class... Arguments>
void log(const char* name, Arguments... /*arguments*/) {
    state.calls.emplace_back(name);
}

void log(const char* /*name*/, VkCommandBuffer /*commands*/, const VkDebugUtilsLabelEXT* label) {
    state.calls.push_back(std::string("{") + label->pLabelName);
}

void log(const char* name, VkDevice /*device*/, VkPipelineCache cache, std::uint32_t /*count*/,
         const VkComputePipelineCreateInfo* /*descriptions*/, const VkAllocationCallbacks* /*allocator*/,
         VkPipeline* /*pipelines*/) {
    state.calls.emplace_back(name);
    state.caches.push_back(cache);
}

void log(const char* name, VkDevice /*device*/, const VkShaderModuleCreateInfo* code,
         const VkAllocationCallbacks* /*allocator*/, VkShaderModule* /*module*/) {
    state.calls.emplace_back(name);
    state.module.assign(code->pCode, code->pCode + code->codeSize / 4);
}

/// Each caller's `Tag` is a type of its own, so each function gets its own variables.
template <class Function, class Tag>
PFN_vkVoidFunction logged(PFN_vkVoidFunction function, const char* as, Tag /*tag*/) {
    static Function real;
    static const char* name;
    real = reinterpret_cast<Function>(function);
    name = as;
    const Function wrapper = [](auto... arguments) {
        log(name, arguments...);
        return real(arguments...);
    };
    return reinterpret_cast<PFN_vkVoidFunction>(wrapper);
}

template <class Function>
PFN_vkVoidFunction untyped(Function function) {
    return reinterpret_cast<PFN_vkVoidFunction>(function);
}

void* last_mapped = nullptr;

VkResult map_memory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void** host) {
    const VkResult result = vkMapMemory(device, memory, offset, size, flags, host);
    last_mapped = *host;
    return result;
}

VkResult wait_for_probe(VkDevice device, std::uint32_t count, const VkFence* fences, VkBool32 all,
                        std::uint64_t timeout) {
    const VkResult result = vkWaitForFences(device, count, fences, all, timeout);
    state.after_probe(last_mapped);
    return result;
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char* wanted) {
    if (wanted == state.hidden_function) return nullptr;
    if (device != state.device && state.after_probe) {
        if (std::string_view(wanted) == "vkMapMemory") return untyped(map_memory);
        if (std::string_view(wanted) == "vkWaitForFences") return untyped(wait_for_probe);
    }
    const PFN_vkVoidFunction function = vkGetDeviceProcAddr(device, wanted);
    if (device != state.device) return function;
#define ZLANE_WRAP(name) \
    if (std::string_view(wanted) == #name) return logged<PFN_##name>(function, #name, [] {});
    ZLANE_VULKAN_DEVICE_FUNCTIONS(ZLANE_WRAP)
#undef ZLANE_WRAP
    return function;
}

void edit_chain(void* first) {
    for (auto* link = static_cast<VkBaseOutStructure*>(first); link; link = link->pNext) {
        for (const auto& edit : state.edits) edit(*link);
    }
}

void get_features(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2* features) {
    vkGetPhysicalDeviceFeatures2(gpu, features);
    edit_chain(features);
}

void get_properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2* properties) {
    vkGetPhysicalDeviceProperties2(gpu, properties);
    edit_chain(properties);
}

void get_basic_properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties* properties) {
    VkPhysicalDeviceProperties2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    get_properties(gpu, &chain);
    *properties = chain.properties;
}

VkResult list_extensions(VkPhysicalDevice gpu, const char* layer, std::uint32_t* count,
                         VkExtensionProperties* listed) {
    vkEnumerateDeviceExtensionProperties(gpu, layer, count, nullptr);
    std::vector<VkExtensionProperties> all(*count);
    const VkResult result = vkEnumerateDeviceExtensionProperties(gpu, layer, count, all.data());
    std::erase_if(all, [](const VkExtensionProperties& extension) {
        return std::ranges::count(state.hidden_extensions, std::string(extension.extensionName)) != 0;
    });
    for (const std::string& name : state.added_extensions)
        name.copy(all.emplace_back().extensionName, name.size());
    *count = static_cast<std::uint32_t>(all.size());
    if (listed) std::ranges::copy(all, listed);
    return result;
}

VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* description,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
    if (state.refuses_devices) return VK_ERROR_INITIALIZATION_FAILED;
    ++state.devices_created;
    state.extensions.assign(description->ppEnabledExtensionNames,
                            description->ppEnabledExtensionNames + description->enabledExtensionCount);
    return vkCreateDevice(gpu, description, allocator, device);
}

}  // namespace

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char* name) {
    const std::string_view wanted = name;
    if (wanted == state.hidden_function) return nullptr;
    if (wanted == "vkGetDeviceProcAddr") return untyped(get_device_proc_addr);
    if (wanted == "vkGetPhysicalDeviceFeatures2") return untyped(get_features);
    if (wanted == "vkGetPhysicalDeviceProperties") return untyped(get_basic_properties);
    if (wanted == "vkGetPhysicalDeviceProperties2") return untyped(get_properties);
    if (wanted == "vkEnumerateDeviceExtensionProperties") return untyped(list_extensions);
    if (wanted == "vkCreateDevice") return untyped(create_device);
    const PFN_vkVoidFunction function = vkGetInstanceProcAddr(instance, name);
    if (wanted == "vkCmdBeginDebugUtilsLabelEXT")
        return logged<PFN_vkCmdBeginDebugUtilsLabelEXT>(function, "{", [] {});
    if (wanted == "vkCmdEndDebugUtilsLabelEXT")
        return logged<PFN_vkCmdEndDebugUtilsLabelEXT>(function, "}", [] {});
    return function;
}

}  // namespace zlane::test::spy
