// Spreading host work over threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

namespace zlane::detail {

/// Hands out the numbers below a count, each once, to any number of threads.
class WorkQueue {
public:
    explicit WorkQueue(std::uint64_t count) : count_(count) {}

    bool take(std::uint64_t& index) {
        index = next_.fetch_add(1, std::memory_order_relaxed);
        return index < count_;
    }

private:
    std::uint64_t count_;
    std::atomic<std::uint64_t> next_{0};
};

/// Runs `worker(queue)` on up to `threads` threads, this one included, to drain a queue of `count` jobs.
template <class Worker>
void run_workers(std::uint64_t threads, std::uint64_t count, const Worker& worker) {
    WorkQueue queue(count);
    std::vector<std::thread> helpers;
    for (std::uint64_t i = 1; i < std::min(threads, count); ++i) {
        try {
            helpers.emplace_back([&] { worker(queue); });
        } catch (const std::exception&) {
            break;  // The threads that did start do the work.
        }
    }
    worker(queue);
    for (std::thread& helper : helpers) helper.join();
}

}  // namespace zlane::detail
