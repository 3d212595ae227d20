// Running one load. This is its way from `Loader::submit` to its ticket:
//
//   Thread              Step                                                                  See
//   caller              queues the load, and returns with a ticket                            loader.cpp
//   planner, copiers    inspect the items: where each is, and what its headers say            inputs.cpp
//                       .-> over the items, in order:
//   planner, copiers    |   stage: read or copy the next ones into pinned memory              staging.cpp
//   planner             |   plans a *bundle*: as many of them as suit one submission          job.cpp
//   driver              |   submits the bundle's upload and decoding, and waits for them      bundle.cpp
//   planner             |   settles the oldest bundle: judges each item, and places it        bundle.cpp
//   all three           '-- or, for an item too long for a bundle, stream it in pieces        long_item.cpp
//   planner             trims the destination, and hands the result to the ticket             output.cpp
//   caller              wakes in `Ticket::take`                                               loader.cpp
//
// The planner is one of the device's `planners`, or the caller's own thread under `Loader::run`. It makes
// every decision, so the plan and the output need no lock. The device's `copiers` share a loop with it, and
// have finished when that loop returns. It is the device's `drivers` that work while the planner goes on to
// something else, and one that hashes a long item has copiers help it in turn. If the planner has nothing
// else to do, it submits and waits by itself.
//
// Here a `Status` that fails is about the arguments or the device, and ends the load. A bad item is not such
// a failure: it is recorded by `Inputs::fail`, and the load goes on.
#pragma once

#include <atomic>

#include "loader/sizing.hpp"
#include "zlane/loader.hpp"

namespace zlane::loading {

/// The memory that a load may work in, and what follows from it.
struct Budget {
    std::uint64_t bytes = 0;
    SubmissionSize largest;  ///< The largest submission that `bytes` allows.
    /// A load that stands alone is cut into several bundles, so that staging overlaps decoding. This is false
    /// if the caller gets that overlap by running several loads at once.
    bool stands_alone = true;

    static Result<Budget> of(const Device& device, const LoaderOptions& options);
};

/// How a load is watched and stopped. Any thread may use the atomics, and only the planner the rest.
struct Controls {
    /// Whether the load has been cancelled. It first asks `should_stop`, if `asking_interval` has passed.
    bool stops();

    std::function<bool()> should_stop{};
    std::chrono::steady_clock::time_point last_asked = std::chrono::steady_clock::now();
    std::atomic<bool> cancelled{false};
    std::atomic<std::uint64_t> input_bytes{0};
    std::atomic<std::uint64_t> content_bytes{0};
};

constexpr std::chrono::milliseconds asking_interval{50};

/// Runs a load with this thread as its planner. When it returns, none of the load's work is left on another
/// thread or on the device.
Result<Loaded> run_job(const Device& device, const Budget& budget, const Load& load, Controls& controls);

/// The outcome of a load that was cancelled.
inline Status cancellation() { return {Code::cancelled, "cancelled"}; }

}  // namespace zlane::loading
