#include "backends/vulkan/queues.hpp"

#include <algorithm>

namespace zlane::detail::vulkan {

Result<std::size_t> Queues::submit(const DeviceFunctions& api, VkCommandBuffer commands, VkFence fence) {
    auto submission = blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    submission.commandBufferCount = 1;
    submission.pCommandBuffers = &commands;

    const std::size_t queue = take_least_busy();
    const std::lock_guard lock(queues_[queue].submit_mutex);
    Status status = check(api.vkQueueSubmit(queues_[queue].handle, 1, &submission, fence), "vkQueueSubmit");
    if (status) return queue;
    retire(queue);
    return status;
}

void Queues::retire(std::size_t queue) {
    const std::lock_guard lock(load_mutex_);
    --queues_[queue].in_flight;
}

std::size_t Queues::take_least_busy() {
    const std::lock_guard lock(load_mutex_);
    const auto queue = std::min_element(queues_.begin(), queues_.end(), [](const Queue& a, const Queue& b) {
        return a.in_flight < b.in_flight;
    });
    ++queue->in_flight;
    return static_cast<std::size_t>(queue - queues_.begin());
}

}  // namespace zlane::detail::vulkan
