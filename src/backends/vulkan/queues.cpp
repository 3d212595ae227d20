#include "backends/vulkan/queues.hpp"

#include <algorithm>

#include "runtime/try.hpp"

namespace zlane::detail::vulkan {

Result<std::size_t> Queues::submit(const DeviceFunctions& api, VkDevice device, VkCommandBuffer commands,
                                   VkFence fence) {
    auto submission = blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    submission.commandBufferCount = 1;
    submission.pCommandBuffers = &commands;

    const std::lock_guard lock(mutex_);
    for (Queue& queue : queues_) {
        std::erase_if(queue.in_flight,
                      [&](VkFence other) { return api.vkGetFenceStatus(device, other) == VK_SUCCESS; });
    }
    const auto queue =
        std::ranges::min_element(queues_, {}, [](const Queue& each) { return each.in_flight.size(); });
    queue->in_flight.reserve(queue->in_flight.size() + 1);  // Nothing may fail once the work has started.
    ZLANE_TRY(check(api.vkQueueSubmit(queue->handle, 1, &submission, fence), "vkQueueSubmit"));
    queue->in_flight.push_back(fence);
    return static_cast<std::size_t>(queue - queues_.begin());
}

void Queues::retire(std::size_t queue, VkFence fence) {
    const std::lock_guard lock(mutex_);
    std::erase(queues_[queue].in_flight, fence);
}

}  // namespace zlane::detail::vulkan
