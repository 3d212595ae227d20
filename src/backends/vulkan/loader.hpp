// Vulkan's functions, loaded at run time, and the instance that they come from.
#pragma once

#include <memory>
#include <string_view>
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

/// Those that an instance or a device offers.
class Extensions {
public:
    /// `enumerate(&count, list)` is called for the count, and again for the list.
    template <class Enumerate>
    explicit Extensions(const Enumerate& enumerate) {
        std::uint32_t count = 0;
        if (enumerate(&count, nullptr) != VK_SUCCESS) return;
        listed_.resize(count);
        enumerate(&count, listed_.data());
    }

    [[nodiscard]] bool has(std::string_view name) const;

private:
    std::vector<VkExtensionProperties> listed_;
};

#define ZLANE_MEMBER(name) PFN_##name name = nullptr;

struct Instance {
    /// Through the system's loader.
    static Result<std::shared_ptr<const Instance>> create();
    static Result<std::shared_ptr<const Instance>> borrow(PFN_vkGetInstanceProcAddr find, VkInstance handle,
                                                          std::uint32_t api_version);

    Instance() = default;
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance();

    /// Never empty; discrete GPUs first.
    [[nodiscard]] Result<std::vector<VkPhysicalDevice>> physical_devices() const;

    PFN_vkGetInstanceProcAddr find = nullptr;
    VkInstance handle = VK_NULL_HANDLE;
    std::uint32_t api_version = 0;  ///< As it was created. No device may be used beyond that.
    bool owned = false;
    ZLANE_VULKAN_INSTANCE_FUNCTIONS(ZLANE_MEMBER)
};

struct DeviceFunctions {
    Status load(const Instance& instance, VkDevice device);
    Status load_labels(const Instance& instance);

    ZLANE_VULKAN_DEVICE_FUNCTIONS(ZLANE_MEMBER)
    ZLANE_MEMBER(vkCmdBeginDebugUtilsLabelEXT)  ///< These two are null unless labels are wanted.
    ZLANE_MEMBER(vkCmdEndDebugUtilsLabelEXT)
    const VkAllocationCallbacks* callbacks = nullptr;  ///< For those that create and destroy.
};

#undef ZLANE_MEMBER

}  // namespace zlane::detail::vulkan
