// Running one load.
#pragma once

#include <atomic>

#include "loader/sizing.hpp"
#include "zlane/loader.hpp"

namespace zlane::loading {

struct Budget {
    std::uint64_t bytes = 0;
    PieceSize largest;  ///< The largest submission that it allows.
    /// False for a load that its caller overlaps with others, and that need not be cut up to overlap itself.
    bool stands_alone = true;

    static Result<Budget> of(const Device& device, const LoaderOptions& options);
};

/// How a load is watched, and stopped.
struct Controls {
    /// Only the planner's thread calls this. Now and then it asks `should_stop`.
    bool stops();

    std::function<bool()> should_stop{};
    std::chrono::steady_clock::time_point last_asked = std::chrono::steady_clock::now();
    std::atomic<bool> cancelled{false};
    std::atomic<std::uint64_t> input_bytes{0};
    std::atomic<std::uint64_t> content_bytes{0};
};

constexpr std::chrono::milliseconds asking_interval{50};

/// Plans on this thread. When it returns, no work of the load's is left on any other, or on the device.
Result<Loaded> run_job(const Device& device, const Budget& budget, const Load& load, Controls& controls);

/// The outcome of a load that was cancelled.
inline Status cancellation() { return {Code::cancelled, "cancelled"}; }

}  // namespace zlane::loading
