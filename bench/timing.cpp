#include <chrono>

#include "bench.hpp"

namespace zlane::bench {

double median_seconds(const Options& options, bool on_gpu, const std::function<void()>& poison,
                      const std::function<double()>& run) {
    poison();
    if (const double first = run(); first > 2) return first;

    // An idle GPU takes a while to raise its clocks.
    const auto warm =
        std::chrono::steady_clock::now() + std::chrono::duration<double>(options.warm_up_seconds);
    while (on_gpu && std::chrono::steady_clock::now() < warm) run();

    poison();
    std::vector<double> seconds(options.runs);
    for (double& time : seconds) time = run();
    std::sort(seconds.begin(), seconds.end());
    return seconds[seconds.size() / 2];
}

}  // namespace zlane::bench
