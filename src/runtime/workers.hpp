// A bounded set of threads. Each starts when there is first work for it, and stays until the set is
// destroyed.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace zlane::detail {

/// Where the system refuses a thread, the set makes do with those that it has, or with the caller's.
/// The child of a fork has none of the threads, and does all the work on its callers'.
class Workers {
public:
    explicit Workers(unsigned most);
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;
    ~Workers();

    [[nodiscard]] unsigned most() const { return most_; }

    /// Tasks start in the order in which they were posted. With no thread to be had, the task runs here and
    /// now. It must not throw, and must not own the device whose threads these are.
    void post(const std::function<void()>& task) noexcept;

    /// Calls `body` with each number below `count`, on this thread and at most `helpers` others. The numbers
    /// are started in order. An exception from any of the calls comes out of this one.
    void for_each(std::uint64_t count, const std::function<void(std::uint64_t)>& body,
                  unsigned helpers = UINT32_MAX);

private:
    /// False if nothing was queued.
    bool enqueue(const std::function<void()>& task, std::uint64_t copies) noexcept;

    class Team;
    const unsigned most_;
    const long process_;  ///< The one that the team's threads are in.
    std::unique_ptr<Team> team_;
};

}  // namespace zlane::detail
