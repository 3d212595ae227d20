// Vulkan's functions, loaded at run time, and an instance that owns them.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <memory>
#include <vector>

#include "zlane/status.hpp"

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
    static Result<std::unique_ptr<Instance>> create();

    Instance() = default;
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance();

    VkInstance handle = VK_NULL_HANDLE;
    std::vector<VkPhysicalDevice> physical_devices;  ///< Never empty; discrete GPUs first.
    ZLANE_VULKAN_INSTANCE_FUNCTIONS(ZLANE_MEMBER)
};

struct DeviceFunctions {
    void load(const Instance& instance, VkDevice device);

    ZLANE_VULKAN_DEVICE_FUNCTIONS(ZLANE_MEMBER)
};

#undef ZLANE_MEMBER

}  // namespace zlane::detail::vulkan
