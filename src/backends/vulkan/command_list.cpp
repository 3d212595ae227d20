// Commands as a VkCommandBuffer that zlane owns.
#include "backends/vulkan/backend.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::vulkan {
namespace {

constexpr std::uint32_t queries_per_pool = 64;

class VulkanList final : public CommandList {
public:
    explicit VulkanList(VulkanBackend& backend)
        : backend_(backend), api_(backend.api), device_(backend.device) {}

    ~VulkanList() override {
        for (VkQueryPool pool : query_pools_) api_.vkDestroyQueryPool(device_, pool, nullptr);
        api_.vkDestroyFence(device_, fence_, nullptr);
        api_.vkDestroyCommandPool(device_, pool_, nullptr);
    }

    Status start() {
        auto pool = blank<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
        pool.queueFamilyIndex = backend_.capabilities.queue_family;
        ZLANE_TRY(check(api_.vkCreateCommandPool(device_, &pool, nullptr, &pool_), "vkCreateCommandPool"));
        auto one = blank<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
        one.commandPool = pool_;
        one.commandBufferCount = 1;
        ZLANE_TRY(
            check(api_.vkAllocateCommandBuffers(device_, &one, &commands_), "vkAllocateCommandBuffers"));
        const auto fence = blank<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO);
        ZLANE_TRY(check(api_.vkCreateFence(device_, &fence, nullptr, &fence_), "vkCreateFence"));
        const auto begin = blank<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
        ZLANE_TRY(check(api_.vkBeginCommandBuffer(commands_, &begin), "vkBeginCommandBuffer"));
        full_barrier();  // Against earlier submissions.
        return {};
    }

    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) override {
        ZLANE_TRY(bind(kernel, arguments));
        api_.vkCmdDispatch(commands_, groups, 1, 1);
        return {};
    }

    Status dispatch_indirect(const Kernel& kernel, Span groups, Bytes arguments) override {
        ZLANE_TRY(bind(kernel, arguments));
        api_.vkCmdDispatchIndirect(commands_, reinterpret_cast<VkBuffer>(groups.buffer), groups.offset);
        return {};
    }

    Status indirect_barrier() override {
        barrier_between(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                        VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
        return {};
    }

    // Compute only: naming the transfer stage too makes a barrier several times dearer.
    Status barrier() override {
        barrier_between(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
        return {};
    }

    Status copy(Span to, Span from) override {
        if (to.buffer == 0 || from.buffer == 0) {
            return {Code::invalid_argument, "a copy on Vulkan needs spans that name their VkBuffer"};
        }
        const VkBufferCopy region{from.offset, to.offset, from.size};
        full_barrier();
        api_.vkCmdCopyBuffer(commands_, reinterpret_cast<VkBuffer>(from.buffer),
                             reinterpret_cast<VkBuffer>(to.buffer), 1, &region);
        full_barrier();
        return {};
    }

    Status timestamp() override {
        if (backend_.capabilities.timestamp_bits == 0) {
            return {Code::device_unavailable, "this device's compute queue has no timestamps"};
        }
        if (queries_ % queries_per_pool == 0) ZLANE_TRY(add_query_pool());
        api_.vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, query_pools_.back(),
                                 queries_++ % queries_per_pool);
        return barrier();
    }

    Status submit() override {
        if (!ended_) {
            barrier_between(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT);
            ZLANE_TRY(check(api_.vkEndCommandBuffer(commands_), "vkEndCommandBuffer"));
            ended_ = true;
        }
        ZLANE_TRY(check(api_.vkResetFences(device_, 1, &fence_), "vkResetFences"));
        return backend_.submit(commands_, fence_);
    }

    Status wait() override {
        return check(api_.vkWaitForFences(device_, 1, &fence_, VK_TRUE, UINT64_MAX), "running on the GPU");
    }

    Result<std::vector<double>> timestamps() override {
        const std::uint64_t valid = UINT64_MAX >> (64 - backend_.capabilities.timestamp_bits);
        std::vector<double> seconds;
        std::uint64_t first = 0;
        for (std::uint32_t query = 0; query < queries_; ++query) {
            std::uint64_t ticks = 0;
            ZLANE_TRY(check(
                api_.vkGetQueryPoolResults(device_, query_pools_[query / queries_per_pool],
                                           query % queries_per_pool, 1, sizeof ticks, &ticks, sizeof ticks,
                                           VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                "reading a timestamp"));
            if (query == 0) first = ticks;
            seconds.push_back(static_cast<double>((ticks - first) & valid) *
                              backend_.capabilities.seconds_per_tick);
        }
        return seconds;
    }

private:
    Status bind(const Kernel& kernel, Bytes arguments) {
        const auto pipeline = backend_.pipeline(kernel);
        ZLANE_TRY(pipeline);
        api_.vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, *pipeline);
        api_.vkCmdPushConstants(commands_, backend_.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                static_cast<std::uint32_t>(arguments.size), arguments.data);
        return {};
    }

    void barrier_between(VkPipelineStageFlags before, VkPipelineStageFlags after) {
        auto memory = blank<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
        memory.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT;
        memory.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
        api_.vkCmdPipelineBarrier(commands_, before, after, 0, 1, &memory, 0, nullptr, 0, nullptr);
    }

    void full_barrier() {
        barrier_between(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    }

    Status add_query_pool() {
        auto shape = blank<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
        shape.queryType = VK_QUERY_TYPE_TIMESTAMP;
        shape.queryCount = queries_per_pool;
        VkQueryPool pool = VK_NULL_HANDLE;
        ZLANE_TRY(check(api_.vkCreateQueryPool(device_, &shape, nullptr, &pool), "vkCreateQueryPool"));
        query_pools_.push_back(pool);
        api_.vkCmdResetQueryPool(commands_, pool, 0, queries_per_pool);
        return {};
    }

    VulkanBackend& backend_;
    const DeviceFunctions& api_;
    VkDevice device_;
    VkCommandPool pool_ = VK_NULL_HANDLE;
    VkCommandBuffer commands_ = VK_NULL_HANDLE;
    VkFence fence_ = VK_NULL_HANDLE;
    std::vector<VkQueryPool> query_pools_;
    std::uint32_t queries_ = 0;
    bool ended_ = false;
};

}  // namespace

Result<std::unique_ptr<CommandList>> VulkanBackend::create_list() {
    auto list = std::make_unique<VulkanList>(*this);
    ZLANE_TRY(list->start());
    return std::unique_ptr<CommandList>(std::move(list));
}

}  // namespace zlane::detail::vulkan
