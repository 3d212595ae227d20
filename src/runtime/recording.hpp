// What an operation records into: a backend's list, with stage names and the first error remembered.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/backend.hpp"
#include "zlane/commands.hpp"

namespace zlane::detail {

/// After a failure nothing more is recorded, and the list refuses to run.
class Recording {
public:
    Recording(std::shared_ptr<Backend> backend, std::unique_ptr<CommandList> list, Timing timing);
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;
    ~Recording();

    [[nodiscard]] const Backend& backend() const { return *backend_; }

    /// Appends an operation, whose first stage has this name, and which `body` records.
    template <class Body>
    Status record(const char* first_stage, const Body& body) {
        if (Status open = begin(); !open) return open;
        stage(first_stage);
        body();
        return status_;
    }

    /// Names the work that follows. `name` is a literal.
    void stage(const char* name);

    /// Orders what follows after what came before.
    void barrier();

    /// The same, for what follows to take its size from what came before.
    void indirect_barrier();

    /// `groups` is a number, or on a device with `Traits::indirect` the Span that holds it.
    template <class Groups, class Args>
    void dispatch(const Kernel& kernel, Groups groups, const Args& args) {
        static_assert(sizeof(Args) <= 128, "Vulkan promises no more push constants");
        dispatch_bytes(kernel, groups, {&args, sizeof args});
    }

    /// The grid for a kernel that loops over `work` things, `per_group` at a time in groups of `threads`.
    [[nodiscard]] std::uint32_t looping_groups(std::uint64_t work, std::uint32_t per_group,
                                               std::uint32_t threads) const;

    void copy(Span to, Span from);
    void call(const std::function<void()>& task);

    Status submit();
    Status wait();
    Result<double> seconds();
    Result<std::vector<StageTime>> stage_times();

private:
    Status begin();
    void dispatch_bytes(const Kernel& kernel, std::uint64_t groups, Bytes args);
    void dispatch_bytes(const Kernel& kernel, Span groups, Bytes args);
    bool start_dispatch();
    void timestamp(const char* name);
    Result<std::vector<double>> timestamps();

    std::shared_ptr<Backend> backend_;
    std::unique_ptr<CommandList> list_;
    Timing timing_;
    Status status_;
    std::vector<const char*> stages_;  ///< What follows each timestamp.
    bool unordered_work_ = false;      ///< Something was dispatched since the last barrier.
    bool barrier_due_ = false;
    bool submitted_ = false;
    bool running_ = false;
};

}  // namespace zlane::detail
