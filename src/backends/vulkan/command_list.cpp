// Commands as a VkCommandBuffer that zlane owns and submits.
#include "backends/vulkan/encoder.hpp"
#include "dialect/host.hpp"
#include "kernel_list.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::dialect {
#include "backends/copies/copy_args.h"
}

namespace zlane::detail::vulkan {
namespace {

constexpr std::uint64_t least_kernel_copy = 1 << 20;

class VulkanList final : public Encoder {
public:
    VulkanList(VulkanBackend& backend, std::list<ListObjects> objects)
        : Encoder(backend, objects.front().commands),
          device_(backend.device),
          objects_(std::move(objects)),
          fence_(objects_.front().fence) {}

    ~VulkanList() override {
        api_.vkResetCommandPool(device_, objects_.front().pool, 0);
        backend_.spare_objects.give_back(objects_);
    }

    Status start() {
        const auto begin = blank<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
        ZLANE_TRY(check(api_.vkBeginCommandBuffer(commands_, &begin), "vkBeginCommandBuffer"));
        full_barrier();  // Against earlier submissions.
        return {};
    }

    /// Over PCIe, vkCmdCopyBuffer on NVIDIA's compute queue has a third of a kernel's speed.
    Status copy(Span to, Span from) override {
        const bool addressed = to.address != 0 && from.address != 0;  // A span may name only its buffer.
        if (!addressed || from.size < least_kernel_copy || (to.address | from.address) % 16 != 0)
            return Encoder::copy(to, from);
        const dialect::CopyArgs args{to.address, from.address, from.size - from.size % 16};
        // Enough to fill the bus, and few enough to leave room for another list's work.
        const auto groups = divide_up(backend_.traits.resident_threads, 8 * dialect::COPY_THREADS);
        full_barrier();
        ZLANE_TRY(dispatch(kernels::copy_vectors, static_cast<std::uint32_t>(groups), {&args, sizeof args}));
        if (args.size != from.size) return Encoder::copy(to.subspan(args.size), from.subspan(args.size));
        full_barrier();
        return {};
    }

    Status submit() override {
        if (!ended_) {
            barrier_between({VK_PIPELINE_STAGE_ALL_COMMANDS_BIT}, {VK_PIPELINE_STAGE_HOST_BIT});
            ZLANE_TRY(check(api_.vkEndCommandBuffer(commands_), "vkEndCommandBuffer"));
            ended_ = true;
        }
        ZLANE_TRY(check(api_.vkResetFences(device_, 1, &fence_), "vkResetFences"));
        const auto queue = backend_.queues.submit(api_, device_, commands_, fence_);
        if (queue) queue_ = *queue;
        return queue.status();
    }

    Status wait() override {
        const VkResult result = api_.vkWaitForFences(device_, 1, &fence_, VK_TRUE, UINT64_MAX);
        backend_.queues.retire(queue_, fence_);
        return check(result, "running on the GPU");
    }

private:
    VkDevice device_;
    std::list<ListObjects> objects_;
    VkFence fence_;
    std::size_t queue_ = 0;  ///< Of the last submission.
    bool ended_ = false;
};

}  // namespace

Status VulkanBackend::create_objects(ListObjects& objects) const {
    auto pool = blank<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool.queueFamilyIndex = queue_family;
    ZLANE_TRY(
        check(api.vkCreateCommandPool(device, &pool, api.callbacks, &objects.pool), "vkCreateCommandPool"));
    auto one = blank<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    one.commandPool = objects.pool;
    one.commandBufferCount = 1;
    ZLANE_TRY(
        check(api.vkAllocateCommandBuffers(device, &one, &objects.commands), "vkAllocateCommandBuffers"));
    const auto fence = blank<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO);
    return check(api.vkCreateFence(device, &fence, api.callbacks, &objects.fence), "vkCreateFence");
}

void VulkanBackend::destroy_objects(const ListObjects& objects) const {
    api.vkDestroyFence(device, objects.fence, api.callbacks);
    api.vkDestroyCommandPool(device, objects.pool, api.callbacks);
}

Result<std::unique_ptr<CommandList>> VulkanBackend::create_list() {
    if (queues.empty()) {
        return Status(Code::invalid_argument,
                      "this device was adopted without a queue: record with vulkan::commands, or set "
                      "AdoptOptions::queue");
    }
    std::list<ListObjects> objects = spare_objects.take();
    if (objects.empty()) {
        if (Status created = create_objects(objects.emplace_back()); !created) {
            destroy_objects(objects.front());
            return created;
        }
    }
    auto list = std::make_unique<VulkanList>(*this, std::move(objects));
    ZLANE_TRY(list->start());
    return std::unique_ptr<CommandList>(std::move(list));
}

}  // namespace zlane::detail::vulkan
