// Stands for your engine: it owns a Vulkan instance, a device, a queue and memory.
#pragma once

#include <functional>
#include <string_view>
#include <zlane/vulkan.hpp>

#include "common.hpp"

namespace example {

struct EngineBuffer {
    VkBuffer handle = VK_NULL_HANDLE;
    VkDeviceSize size = 0;
    std::uint8_t* mapped = nullptr;  ///< If it is in host memory.
};

/// One side of a barrier.
struct Scope {
    VkPipelineStageFlags stages;
    VkAccessFlags access;
};

constexpr Scope zlane_scope{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
constexpr Scope transfer_scope{VK_PIPELINE_STAGE_TRANSFER_BIT,
                               VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
constexpr Scope host_scope{VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT};

void barrier(VkCommandBuffer commands, Scope before, Scope after);

class Engine {
public:
    /// On the first GPU that zlane can use.
    Engine();

    // What these create lives as long as the engine.
    EngineBuffer create_buffer(VkDeviceSize size, VkBufferUsageFlags usage, zlane::Memory memory);
    VkImage create_image(const VkImageCreateInfo& description);
    VkCommandBuffer record(const std::function<void(VkCommandBuffer)>& body);

    void submit_and_wait(VkCommandBuffer commands) const;

    /// For a command buffer that runs once: `retire` waits for it, and frees both.
    [[nodiscard]] VkFence submit(VkCommandBuffer commands) const;
    void retire(VkCommandBuffer commands, VkFence fence) const;

    zlane::vulkan::Gpu gpu;
    VkPhysicalDeviceVulkan13Features features13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features features12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                &features13};
    VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features12};
    VkDevice device = VK_NULL_HANDLE;
    std::uint32_t queue_family = 0;
    VkQueue queue = VK_NULL_HANDLE;
    VkPipelineCache pipeline_cache = VK_NULL_HANDLE;

private:
    /// Destroys objects in the reverse of the order of their creation.
    struct Cleanup : std::vector<std::function<void()>> {
        Cleanup() = default;
        Cleanup(const Cleanup&) = delete;
        ~Cleanup() {
            for (; !empty(); pop_back()) back()();
        }
    };

    void create_instance();
    void choose_gpu();
    void chain_features_of(std::string_view extension);
    void create_device();
    VkDeviceMemory allocate(const VkMemoryRequirements& needs, zlane::Memory memory);

    VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR uniform_flow_{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR};
#ifdef VK_KHR_shader_maximal_reconvergence  // In Vulkan's headers since 2024.
    VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR reconvergence_{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR};
#endif
    VkCommandPool pool_ = VK_NULL_HANDLE;
    Cleanup cleanup_;
};

}  // namespace example
