// The `vulkan` device: buffers by device address, and one pipeline a kernel with its arguments pushed.
#pragma once

#include <mutex>
#include <unordered_map>

#include "backends/vulkan/capabilities.hpp"

namespace zlane::detail::vulkan {

class VulkanBackend final : public Backend {
public:
    VulkanBackend(std::unique_ptr<Instance> instance, Capabilities examined);
    ~VulkanBackend() override;

    Status start(VkPhysicalDevice physical_device);

    Result<std::unique_ptr<Allocation>> allocate(std::uint64_t bytes, Memory memory) override;
    Status prepare(const Kernel& kernel) override { return pipeline(kernel).status(); }
    Result<std::unique_ptr<CommandList>> create_list() override;

    /// Builds the pipeline on first use.
    Result<VkPipeline> pipeline(const Kernel& kernel);

    Status submit(VkCommandBuffer commands, VkFence fence);

    const Capabilities capabilities;
    DeviceFunctions api;
    VkDevice device = VK_NULL_HANDLE;
    VkPipelineLayout layout = VK_NULL_HANDLE;

private:
    std::unique_ptr<Instance> instance_;
    std::mutex queue_mutex_;
    VkQueue queue_ = VK_NULL_HANDLE;
    std::mutex pipelines_mutex_;
    std::unordered_map<const Kernel*, VkPipeline> pipelines_;
};

}  // namespace zlane::detail::vulkan
