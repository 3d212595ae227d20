// What an operation records into: a backend's list, with stage names and the first error remembered.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/backend.hpp"
#include "runtime/try.hpp"
#include "zlane/commands.hpp"

namespace zlane::detail {

/// How an operation is named to people. All are literals.
struct Operation {
    Operation(const char* called, const char* prepared_by = "prepare or prepare_decode",
              const char* starts_with = nullptr)
        : name(called), preparation(prepared_by), first_stage(starts_with ? starts_with : called) {}

    const char* name;
    const char* preparation;  ///< The call that builds its pipelines.
    const char* first_stage;
};

/// After a failure of the list nothing more is recorded, and it refuses to run.
class Recording {
public:
    struct Borrowed {};

    Recording(std::shared_ptr<Backend> backend, std::unique_ptr<CommandList> list, Timing timing);

    /// Over the user's own command buffer or stream, from which nothing can be taken back. So an operation's
    /// commands are held until it is whole, and dropped if it has a kernel that is not prepared.
    Recording(std::shared_ptr<Backend> backend, std::unique_ptr<CommandList> list, Timing timing,
              Borrowed /*tag*/);

    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;
    ~Recording();

    [[nodiscard]] const Backend& backend() const { return *backend_; }

    /// Appends an operation, which `body` records.
    template <class Body>
    Status record(const Operation& operation, const Body& body) {
        try {
            if (Status open = begin(operation); !open) return open;
            body();
            return end(operation);
        } catch (const std::bad_alloc&) {
            return status_ = out_of_host_memory();  // Half of the operation may be in the list.
        }
    }

    /// While one lives, operations may use `Memory::host` on any list: see `CommandList::admit_host_memory`.
    class HostMemoryScope {
    public:
        HostMemoryScope(Recording& recording, Downloads& downloads) : list_(*recording.list_) {
            list_.admit_host_memory(&downloads);
        }
        HostMemoryScope(const HostMemoryScope&) = delete;
        HostMemoryScope& operator=(const HostMemoryScope&) = delete;
        ~HostMemoryScope() { list_.admit_host_memory(nullptr); }

    private:
        CommandList& list_;
    };

    /// These declare, before an operation's first dispatch, all the memory that its kernels may touch. A null
    /// address is passed over. `lists` is for memory whose addresses the kernels read from other memory.
    void reads(Address address, std::uint64_t bytes) { use({address, bytes, false, false}); }
    void writes(Address address, std::uint64_t bytes) { use({address, bytes, true, false}); }
    void reads(const Count& count);
    void lists_input(Span range) { use({range.address, range.size, false, true}); }
    void lists_output(Span range) { use({range.address, range.size, true, true}); }
    void lists(const Extents* extents);

    /// Names the work that follows. `name` is a literal.
    void stage(const char* name);

    /// Orders what follows after what came before.
    void barrier();

    /// The same, for what follows to take its size from what came before.
    void indirect_barrier();

    /// `groups` is a number, or on a device with `Traits::indirect` the Span that holds it.
    template <class Groups, class Args>
    void dispatch(const Kernel& kernel, Groups groups, const Args& args) {
        static_assert(sizeof(Args) <= max_argument_bytes);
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
    Status begin(const Operation& operation);
    Status end(const Operation& operation);
    template <class Command>
    void append(const Command& command);
    void use(const Use& range);
    void dispatch_bytes(const Kernel& kernel, std::uint64_t groups, Bytes args);
    void dispatch_bytes(const Kernel& kernel, Span groups, Bytes args);
    void start_dispatch(const Kernel& kernel);
    void start_stage(const char* name);
    void timestamp(const char* name);
    Result<std::vector<double>> timestamps();

    std::shared_ptr<Backend> backend_;
    std::unique_ptr<CommandList> list_;
    Timing timing_;
    Status status_;
    std::vector<const char*> stages_;  ///< What follows each timestamp; empty if that is not zlane's.
    bool unordered_work_ = false;      ///< Something was dispatched since the last barrier.
    bool barrier_due_ = false;
    bool submitted_ = false;
    bool running_ = false;

    /// The operation that is being recorded for a borrowed list.
    struct Held {
        std::vector<std::function<Status()>> commands;
        const Kernel* unprepared = nullptr;
        bool unordered_work_before = false;
    };
    std::optional<Held> held_;  ///< Absent if the list is zlane's own.
};

}  // namespace zlane::detail
