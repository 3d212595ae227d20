// What a backend provides: memory, dispatches, barriers and timestamps. It knows no algorithm.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "dialect/tuning.hpp"
#include "runtime/kernel.hpp"
#include "zlane/device.hpp"

namespace zlane::detail {

/// Frees its memory when destroyed.
class Allocation {
public:
    Allocation() = default;
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    virtual ~Allocation() = default;

    /// Called as it goes into the pool, and as it comes out.
    virtual void set_idle(bool /*idle*/) {}

    Span span;
    void* host = nullptr;
    bool shared = false;  ///< See Buffer::mark_shared.
};

/// A point in a device's work.
class Fence {
public:
    Fence() = default;
    Fence(const Fence&) = delete;
    Fence& operator=(const Fence&) = delete;
    virtual ~Fence() = default;

    /// Whether all the work before it has ended. It does not wait.
    virtual bool passed() = 0;
};

/// A range that an operation's kernels may touch. Only a device with `Traits::slots` is told of them.
struct Use {
    Address address = 0;
    std::uint64_t size = 0;  ///< It may reach past the end of its buffer.
    bool writes = false;
    bool listed = false;  ///< Addresses in memory may point into it, and not only those in the arguments.

    /// Stands for every buffer of the device.
    static constexpr Use everything() { return {0, UINT64_MAX, true, true}; }
};

/// Calls that bring to the host what some work has written to `Memory::host`. Each is made once, after that
/// work has ended and while the device is open.
using Downloads = std::vector<std::function<Status()>>;

/// One list of commands. Commands between two barriers may overlap. Callers end the recording with the first
/// submit(), and wait() before they submit again or destroy the list. A list over the user's own
/// command buffer or stream is not submitted, and overrides neither of those two.
class CommandList {
public:
    CommandList() = default;
    CommandList(const CommandList&) = delete;
    CommandList& operator=(const CommandList&) = delete;
    virtual ~CommandList() = default;

    /// Comes before the operation's first dispatch, and holds until `end_operation`.
    virtual Status use(const Use& /*range*/) { return {}; }
    virtual Status end_operation() { return {}; }

    /// Where `Memory::host` is a copy of device memory, a list over the user's own command buffer refuses it,
    /// since it never learns that the work has ended. Until this is called again with null, it instead
    /// uploads what each operation reads as that is recorded, and adds to `downloads` for what it writes. The
    /// uploads may take effect ahead of all unsubmitted work, so no such work may use that memory for
    /// anything else.
    virtual void admit_host_memory(Downloads* /*downloads*/) {}

    /// Builds the kernel's pipeline if that has not been done.
    virtual Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) = 0;
    virtual Status barrier() = 0;

    /// Only with `Traits::indirect`. `groups` holds x, y and z, written before an indirect_barrier().
    virtual Status dispatch_indirect(const Kernel& /*kernel*/, Span /*groups*/, Bytes /*arguments*/) {
        return {Code::invalid_argument, "this device has no indirect dispatch"};
    }
    virtual Status indirect_barrier() { return barrier(); }

    /// These two are ordered against everything before and after them.
    virtual Status copy(Span to, Span from) = 0;
    virtual Status timestamp() { return not_ours(); }

    /// Name the commands between them, for a debugger. They nest.
    virtual Status begin_label(const char* /*name*/) { return {}; }
    virtual Status end_label() { return {}; }

    /// Appends host code, on the one device that runs no kernels.
    virtual Status call(const std::function<void()>& /*task*/) {
        return {Code::invalid_argument, "this device runs no host code"};
    }

    virtual Status submit() { return not_ours(); }
    virtual Status wait() { return not_ours(); }

    /// Each timestamp of the last submission, in seconds from the first.
    virtual Result<std::vector<double>> timestamps() { return not_ours(); }

    static Status not_run_yet() { return {Code::invalid_argument, "the timed work has not ended yet"}; }

private:
    static Status not_ours() {
        return {
            Code::invalid_argument,
            "these commands are in your own command buffer or stream, which is yours to submit and wait for"};
    }
};

/// What recording code may know about a device, beyond its public description.
struct Traits {
    bool runs_kernels = true;  ///< Otherwise each operation gives it host code, by `CommandList::call`.
    /// Threads that run at a time. Grids that loop over their work are about this large.
    std::uint32_t resident_threads = 1;
    bool size_is_guessed = false;      ///< If so, `resident_threads` may be many times too high.
    std::uint32_t max_groups = 65535;  ///< In one dispatch.
    std::uint32_t shared_bytes = 0;    ///< The dialect's SHARED_BYTES.
    bool host_addresses = false;       ///< An Address is a host pointer.
    bool mirrors_host = false;         ///< `Memory::host` is ordinary memory, with a twin on the device.
    bool copies_by_buffer = false;  ///< A copy needs `Span::buffer`, since its API takes no addresses there.
    bool indirect = false;          ///< A dispatch can take its size from device memory.
    bool forward_progress = false;  ///< A group that has started keeps running while others wait for it.
    std::string wave_problem;       ///< Why kernels cannot use wave operations; empty if they can.
    VendorTuning tuning;            ///< The row that its kernels were built with.
    /// On a device without addresses of its own, a dispatch reaches only this many views of buffers; else 0.
    std::uint32_t slots = 0;
    std::uint64_t slot_bytes = 0;  ///< The most in a view.
};

/// Leaves a device with the operations that use no waves.
inline void rule_out_waves(DeviceInfo& info, Traits& traits, const std::string& reason) {
    traits.wave_problem = info.limitation = reason;
    info.operations = {.decode = false, .sort = false, .compact = false};
}

/// Safe to call from any thread.
class Backend : public std::enable_shared_from_this<Backend> {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    /// `bytes` is neither zero nor above `info.max_buffer_bytes`.
    virtual Result<std::unique_ptr<Allocation>> allocate(std::uint64_t bytes, Memory memory) = 0;

    /// Only with `Traits::mirrors_host`: `Memory::host` whose host's side is `host`, which it takes on
    /// success.
    virtual Result<std::unique_ptr<Allocation>> mirror(std::uint64_t /*bytes*/,
                                                       std::unique_ptr<Allocation>& /*host*/) {
        return Status(Code::invalid_argument, "this device does not mirror host memory");
    }

    virtual Status prepare(const Kernel& kernel) = 0;

    /// Name all of an operation's slow kernels in one call, since a backend may build them side by side.
    virtual Status prepare_all(KernelSet kernels) {
        for (const Kernel* kernel : kernels) {
            if (Status prepared = prepare(*kernel); !prepared) return prepared;
        }
        return {};
    }

    virtual bool is_prepared(const Kernel& /*kernel*/) const { return true; }
    virtual Result<std::unique_ptr<CommandList>> create_list() = 0;

    /// A list that is not timed, and is submitted at most once.
    virtual Result<std::unique_ptr<CommandList>> create_one_time_list() { return create_list(); }

    /// How the device reaches these host bytes, if they are pinned for it.
    virtual std::optional<Span> find_pinned(Bytes /*host*/) const { return std::nullopt; }

    /// A fence behind all that anyone has queued on the device so far. Null where the API has no such thing,
    /// and its users keep their memory until their work has ended.
    virtual Result<std::shared_ptr<Fence>> fence_all_work() { return std::shared_ptr<Fence>(); }

    /// False for `cpu`, and for a GPU API that runs on the CPU.
    [[nodiscard]] bool is_gpu() const { return traits.runs_kernels && !info.software; }

    /// For operations whose kernels use waves.
    Status require_waves(const char* operation) const {
        if (traits.wave_problem.empty()) return {};
        return {Code::device_unavailable,
                std::string(operation) + " cannot run on " + info.id + ": " + traits.wave_problem};
    }

    DeviceInfo info;
    Traits traits;
};

}  // namespace zlane::detail
