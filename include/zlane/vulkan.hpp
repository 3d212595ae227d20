// Inside a Vulkan engine: its device, its buffers and its command buffers. Only in a build with Vulkan.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <vector>

#include "zlane/commands.hpp"

namespace zlane::vulkan {

/// One of the caller's physical devices. zlane reaches every Vulkan function through the first member.
struct Gpu {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
    VkInstance instance = VK_NULL_HANDLE;  ///< Created with an `apiVersion` of `api_version` or later.
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    std::uint32_t api_version = VK_API_VERSION_1_3;  ///< Set it if the instance is for Vulkan 1.2.
};

/// What a VkDevice must have enabled. The strings are static.
struct Requirements {
    std::vector<const char*> features;    ///< As Vulkan names them, such as "shaderInt64".
    std::vector<const char*> extensions;  ///< For VkDeviceCreateInfo. Most GPUs need none.
    bool optional = false;                ///< They are recommendations: zlane works without them.
};

/// For before the VkDevice exists. If the GPU cannot run every operation, the error names what it lacks.
/// A driver whose promises do not settle that is tested, on a short-lived VkDevice of zlane's own.
ZLANE_API Result<Requirements> requirements(const Gpu& gpu);

/// The same for a caller that needs only some operations.
ZLANE_API Result<Requirements> requirements_for(const Gpu& gpu, const Operations& needed);

/// Those of VK_KHR_shader_maximal_reconvergence and VK_KHR_shader_subgroup_uniform_control_flow that the GPU
/// offers, with their features. With the first, the driver promises what zlane must otherwise test it for.
ZLANE_API Result<Requirements> recommendations(const Gpu& gpu);

/// Turns the features on in the caller's chain, and changes nothing else. The chain holds
/// VkPhysicalDeviceVulkan12Features and VkPhysicalDeviceVulkan13Features, or the smaller structures that
/// those stand for. If one is missing the error names it, and the chain is as it was. An optional feature
/// whose structure is missing is passed over.
ZLANE_API Status enable(const Requirements& requirements, VkPhysicalDeviceFeatures2& features);

struct AdoptOptions {
    /// Used for every pipeline. It must outlive the Device.
    VkPipelineCache pipeline_cache = VK_NULL_HANDLE;
    /// Name each operation and its stages in a capture. The instance must have VK_EXT_debug_utils enabled.
    bool debug_labels = false;
    /// A queue with compute, for all that submits: `Commands::create`, `upload`, `download`, dictionaries,
    /// loads, streams and the one-call functions. Without one those fail. Nothing else may use it during such
    /// a call, until a submitted load has ended, or while a `StreamDecoder` exists.
    VkQueue queue = VK_NULL_HANDLE;
    std::uint32_t queue_family = 0;  ///< The family of `queue`.
    /// Passed to Vulkan with every object that zlane creates on the VkDevice. It must outlive the Device.
    const VkAllocationCallbacks* allocation_callbacks = nullptr;
};

/// A device on the caller's VkDevice, which was created with `enabled` and with the extensions that those
/// features belong to. A required feature that is missing there is named in the error. The driver is tested
/// as in `requirements`, and `Device::info` says what it can run. No pipeline is built on `device` yet.
///
/// The VkDevice must outlive the result, and each `Buffer` and `Commands` made from it; the Device in turn
/// must outlive the work that was recorded.
ZLANE_API Result<Device> adopt(const Gpu& gpu, VkDevice device, const VkPhysicalDeviceFeatures2& enabled,
                               const AdoptOptions& options = {});

/// The usage that a buffer needs for operations to read and write it, and to be their scratch.
/// Its memory needs VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT. `Commands::copy` needs transfer usage as well.
constexpr VkBufferUsageFlags data_usage =
    VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
constexpr VkBufferUsageFlags scratch_usage = data_usage | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;

/// A range of the caller's buffer, which is bound to memory. The size is in bytes, and not VK_WHOLE_SIZE.
ZLANE_API Result<Span> span(const Device& device, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size);

/// The buffer in which a range lies, at `range.offset`.
inline VkBuffer buffer_of(Span range) { return reinterpret_cast<VkBuffer>(range.buffer); }

/// Commands that go into the caller's command buffer, which is recording, outside a render pass, for a queue
/// family with compute. Making them is cheap. `submit`, `wait` and `run` fail: those are the caller's
/// business.
///
/// Recording never submits, waits, allocates device memory or builds a pipeline, so call `prepare` or
/// `prepare_decode` first. An operation that has not been prepared fails, and records nothing.
///
/// **First and last access.** `decode` and the primitives are compute dispatches alone,
/// some of them indirect, with barriers between them. Each operation's first access and its last, to every
/// range that it is given, counts and scratch included, are in this scope:
///
///     VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, with VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT
///
/// Make it the destination of a barrier before, and the source of a barrier after; zlane records neither.
/// It covers the indirect arguments too, which an operation writes to its own scratch. The operations of one
/// `Commands` are ordered among themselves, and can share scratch.
///
/// `Commands::copy` is a vkCmdCopyBuffer between two barriers on all commands and all memory.
///
/// **State.** Each operation overwrites the bound compute pipeline and the push constants, whatever their
/// stage. None binds a descriptor set or changes any other state.
inline Result<Commands> commands(const Device& device, VkCommandBuffer command_buffer);

/// The same with a timing. They create query pools, and the command buffer is for
/// `AdoptOptions::queue_family`.
ZLANE_API Result<Commands> timed_commands(const Device& device, VkCommandBuffer command_buffer,
                                          Timing timing);

inline Result<Commands> commands(const Device& device, VkCommandBuffer command_buffer) {
    return timed_commands(device, command_buffer, Timing::none);
}

}  // namespace zlane::vulkan
