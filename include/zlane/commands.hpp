// A list of operations for a device: recorded once, submitted as often as needed.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "zlane/device.hpp"

namespace zlane {

namespace detail {
class Recording;
}

enum class Timing {
    none,
    total,   ///< Timestamps around the whole list.
    stages,  ///< Also between stages, which keeps stages that would overlap apart.
};

struct StageTime {
    std::string name;
    double seconds = 0;
};

/// Operations such as `decode` append to a `Commands`, and each sees the results of those before it.
/// The first submission ends the recording. Every submission reads the memory as it is then, so one list
/// serves new data. Memory that it names must outlive the work. Use it from one thread at a time.
/// Two lists may run at the same time: to order them, wait for one before submitting the other.
///
/// vulkan.hpp, cuda.hpp, d3d12.hpp and webgpu.hpp make `Commands` that go into the caller's own command
/// buffer or stream instead. Those from `timed_commands` put timestamps around each operation, and so a
/// barrier after it. Keep them until the work has run, and then ask for the times, which leave out what lies
/// between operations.
class ZLANE_API Commands {
public:
    static Result<Commands> create(const Device& device, Timing timing = Timing::none);

    Commands(Commands&&) noexcept;
    Commands& operator=(Commands&&) noexcept;
    ~Commands();  ///< Waits for submitted work.

    /// Appends a copy of all of `from` to the start of `to`. The two must not overlap.
    Status copy(Span to, Span from);

    /// Starts the work, once any earlier submission of this list has ended. On `cpu` it also finishes it.
    Status submit();

    /// Returns when the submitted work is done and its results are visible to the host.
    Status wait();

    /// `submit`, then `wait`.
    Status run();

    /// The device's time for the last submission, which it waits for. Needs a `Timing` other than `none`.
    Result<double> seconds();

    /// The same by stage, in order of first appearance. Needs `Timing::stages`.
    Result<std::vector<StageTime>> stage_times();

private:
    friend struct detail::Access;
    Commands();
    std::unique_ptr<detail::Recording> recording_;
};

}  // namespace zlane
