// Vulkan's functions, loaded at run time, and the instance that they come from.
#pragma once

#include <memory>
#include <vector>

#ifndef VK_NO_PROTOTYPES
#define VK_NO_PROTOTYPES
#endif
#include "zlane/vulkan.hpp"

#define ZLANE_VULKAN_INSTANCE_FUNCTIONS(X)      \
    X(vkDestroyInstance)                        \
    X(vkEnumeratePhysicalDevices)               \
    X(vkEnumerateDeviceExtensionProperties)     \
    X(vkGetPhysicalDeviceProperties)            \
    X(vkGetPhysicalDeviceProperties2)           \
    X(vkGetPhysicalDeviceFeatures2)             \
    X(vkGetPhysicalDeviceMemoryProperties)      \
    X(vkGetPhysicalDeviceQueueFamilyProperties) \
    X(vkCreateDevice)                           \
    X(vkGetDeviceProcAddr)

#define ZLANE_VULKAN_DEVICE_FUNCTIONS(X) \
    X(vkDestroyDevice)                   \
    X(vkGetDeviceQueue)                  \
    X(vkQueueSubmit)                     \
    X(vkCreateBuffer)                    \
    X(vkDestroyBuffer)                   \
    X(vkGetBufferMemoryRequirements)     \
    X(vkGetBufferDeviceAddress)          \
    X(vkAllocateMemory)                  \
    X(vkFreeMemory)                      \
    X(vkBindBufferMemory)                \
    X(vkMapMemory)                       \
    X(vkCreateShaderModule)              \
    X(vkDestroyShaderModule)             \
    X(vkCreatePipelineLayout)            \
    X(vkDestroyPipelineLayout)           \
    X(vkCreateComputePipelines)          \
    X(vkDestroyPipeline)                 \
    X(vkCreateCommandPool)               \
    X(vkDestroyCommandPool)              \
    X(vkAllocateCommandBuffers)          \
    X(vkBeginCommandBuffer)              \
    X(vkEndCommandBuffer)                \
    X(vkCreateFence)                     \
    X(vkDestroyFence)                    \
    X(vkResetCommandPool)                \
    X(vkGetFenceStatus)                  \
    X(vkResetFences)                     \
    X(vkWaitForFences)                   \
    X(vkCreateQueryPool)                 \
    X(vkDestroyQueryPool)                \
    X(vkGetQueryPoolResults)             \
    X(vkCmdBindPipeline)                 \
    X(vkCmdPushConstants)                \
    X(vkCmdDispatchIndirect)             \
    X(vkCmdDispatch)                     \
    X(vkCmdPipelineBarrier)              \
    X(vkCmdCopyBuffer)                   \
    X(vkCmdResetQueryPool)               \
    X(vkCmdWriteTimestamp)

namespace zlane::detail::vulkan {

Status check(VkResult result, const char* doing);

/// A zeroed Vulkan structure of the given type.
template <class Structure>
Structure blank(VkStructureType type, void* next = nullptr) {
    Structure structure{};
    structure.sType = type;
    structure.pNext = next;
    return structure;
}

#define ZLANE_MEMBER(name) PFN_##name name = nullptr;

struct Instance {
    /// Through the system's loader.
    static Result<std::shared_ptr<const Instance>> create();
    static Result<std::shared_ptr<const Instance>> borrow(PFN_vkGetInstanceProcAddr find, VkInstance handle);

    Instance() = default;
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance();

    /// Never empty; discrete GPUs first.
    [[nodiscard]] Result<std::vector<VkPhysicalDevice>> physical_devices() const;

    PFN_vkGetInstanceProcAddr find = nullptr;
    VkInstance handle = VK_NULL_HANDLE;
    bool owned = false;
    ZLANE_VULKAN_INSTANCE_FUNCTIONS(ZLANE_MEMBER)
};

struct DeviceFunctions {
    Status load(const Instance& instance, VkDevice device);
    Status load_labels(const Instance& instance);

    ZLANE_VULKAN_DEVICE_FUNCTIONS(ZLANE_MEMBER)
    ZLANE_MEMBER(vkCmdBeginDebugUtilsLabelEXT)  ///< These two are null unless labels are wanted.
    ZLANE_MEMBER(vkCmdEndDebugUtilsLabelEXT)
};

#undef ZLANE_MEMBER

}  // namespace zlane::detail::vulkan
