// The queues that zlane may submit to.
#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "backends/vulkan/loader.hpp"

namespace zlane::detail::vulkan {

/// Lists on one queue run one after another, so each goes to the queue with the fewest unfinished.
class Queues {
public:
    /// Enough for an upload, a decode and a download to overlap.
    static constexpr std::uint32_t wanted = 3;

    /// Before any submission.
    void add(VkQueue queue) { queues_.emplace_back().handle = queue; }
    [[nodiscard]] bool empty() const { return queues_.empty(); }

    /// Returns the queue's number, for retire() once the fence has been waited for.
    Result<std::size_t> submit(const DeviceFunctions& api, VkDevice device, VkCommandBuffer commands,
                               VkFence fence);
    void retire(std::size_t queue, VkFence fence);

private:
    struct Queue {
        VkQueue handle = VK_NULL_HANDLE;
        std::vector<VkFence> in_flight;  ///< Not retired yet, though some may have ended.
    };

    std::mutex mutex_;
    std::deque<Queue> queues_;
};

}  // namespace zlane::detail::vulkan
