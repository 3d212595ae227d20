// The `vulkan` device: buffers by device address, and one pipeline a kernel with its arguments pushed.
#pragma once

#include "backends/kernel_cache.hpp"
#include "backends/mappings.hpp"
#include "backends/spares.hpp"
#include "backends/vulkan/capabilities.hpp"
#include "backends/vulkan/heaps.hpp"
#include "backends/vulkan/queues.hpp"

namespace zlane::detail::vulkan {

using zlane::vulkan::AdoptOptions;

/// What a list of zlane's own records into, and waits on. Making them takes longer than a small submission
/// does, so they are kept for the next list.
struct ListObjects {
    VkCommandPool pool = VK_NULL_HANDLE;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    VkFence fence = VK_NULL_HANDLE;
};

class VulkanBackend final : public Backend {
public:
    /// On a VkDevice of its own. It runs the probes that the driver needs.
    static Result<std::shared_ptr<Backend>> create(const std::shared_ptr<const Instance>& instance,
                                                   const Capabilities& examined);
    /// What is left of `examined` after those probes, which run on a short-lived VkDevice.
    static Result<Capabilities> try_out(const std::shared_ptr<const Instance>& instance,
                                        const Capabilities& examined);
    /// On the caller's, of a GPU that has been tried out.
    static Result<std::shared_ptr<Backend>> adopt(const std::shared_ptr<const Instance>& instance,
                                                  const Capabilities& examined, VkDevice borrowed,
                                                  const AdoptOptions& options);

    VulkanBackend(std::shared_ptr<const Instance> instance, Capabilities examined);
    ~VulkanBackend() override;

    Result<std::unique_ptr<Allocation>> allocate(std::uint64_t bytes, Memory memory) override;
    Status prepare(const Kernel& kernel) override { return pipeline(kernel).status(); }
    bool is_prepared(const Kernel& kernel) const override { return pipelines_.find(kernel).has_value(); }
    Result<std::unique_ptr<CommandList>> create_list() override;
    std::optional<Span> find_pinned(Bytes host) const override { return mappings.find(host); }

    /// Builds the pipeline on first use.
    Result<VkPipeline> pipeline(const Kernel& kernel) {
        return pipelines_.get(kernel, [&] { return build_pipeline(kernel); });
    }

    [[nodiscard]] Span span_of(VkBuffer buffer, std::uint64_t offset, std::uint64_t size) const;

    Capabilities capabilities;  ///< Constant once the probes have run.
    DeviceFunctions api;
    VkDevice device = VK_NULL_HANDLE;
    VkPipelineLayout layout = VK_NULL_HANDLE;
    std::uint32_t queue_family = 0;
    Heaps heaps{api, device, capabilities.memory};
    Mappings mappings;
    Queues queues;
    Spares<ListObjects> spare_objects;

private:
    Status create_device();
    Status start();
    Status run_probes();
    Status create_objects(ListObjects& objects) const;
    void destroy_objects(const ListObjects& objects) const;
    Result<VkPipeline> build_pipeline(const Kernel& kernel) const;

    std::shared_ptr<const Instance> instance_;
    bool owns_device_ = false;
    VkPipelineCache pipeline_cache_ = VK_NULL_HANDLE;
    KernelCache<VkPipeline> pipelines_;
};

/// With `probe`, each device that needs probes is opened for a moment, and described as they find it.
Result<std::vector<DeviceInfo>> describe_devices(const std::shared_ptr<const Instance>& instance, bool probe);

}  // namespace zlane::detail::vulkan
