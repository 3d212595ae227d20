#include "embedding/vulkan_spy.hpp"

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

PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char* wanted) {
    if (wanted == state.hidden_function) return nullptr;
    const PFN_vkVoidFunction function = vkGetDeviceProcAddr(device, wanted);
    if (device != state.device) return function;
#define ZLANE_WRAP(name) \
    if (std::string_view(wanted) == #name) return logged<PFN_##name>(function, #name, [] {});
    ZLANE_VULKAN_DEVICE_FUNCTIONS(ZLANE_WRAP)
#undef ZLANE_WRAP
    return function;
}

void get_features(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2* features) {
    vkGetPhysicalDeviceFeatures2(gpu, features);
    if (state.hide_int64) features->features.shaderInt64 = VK_FALSE;
}

}  // namespace

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char* name) {
    const std::string_view wanted = name;
    if (wanted == state.hidden_function) return nullptr;
    if (wanted == "vkGetDeviceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(get_device_proc_addr);
    if (wanted == "vkGetPhysicalDeviceFeatures2") return reinterpret_cast<PFN_vkVoidFunction>(get_features);
    const PFN_vkVoidFunction function = vkGetInstanceProcAddr(instance, name);
    if (wanted == "vkCmdBeginDebugUtilsLabelEXT")
        return logged<PFN_vkCmdBeginDebugUtilsLabelEXT>(function, "{", [] {});
    if (wanted == "vkCmdEndDebugUtilsLabelEXT")
        return logged<PFN_vkCmdEndDebugUtilsLabelEXT>(function, "}", [] {});
    return function;
}

}  // namespace zlane::test::spy
