// Running one load.
#pragma once

#include <atomic>

#include "loader/sizing.hpp"
#include "zlane/loader.hpp"

namespace zlane::loading {

struct Budget {
    std::uint64_t bytes = 0;
    PieceSize largest;  ///< The largest submission that it allows.

    static Result<Budget> of(const Device& device, const LoaderOptions& options);
};

/// How other threads watch a load, and stop it.
struct Controls {
    std::atomic<bool> cancelled{false};
    std::atomic<std::uint64_t> input_bytes{0};
    std::atomic<std::uint64_t> content_bytes{0};
};

/// Plans on this thread. When it returns, no work of the load's is left on any other, or on the device.
Result<Loaded> run_job(const Device& device, const Budget& budget, const Load& load, Controls& controls);

/// The outcome of a load that was cancelled.
inline Status cancellation() { return {Code::cancelled, "cancelled"}; }

}  // namespace zlane::loading
