#include <chrono>
#include <future>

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

Measurement time_commands(const Device& device, const Options& options, const std::function<void()>& poison,
                          const std::function<void(Commands&)>& record) {
    const bool on_gpu = device.info().kind != DeviceKind::cpu;
    Measurement measurement{device.info().id};
    Commands commands = must(Commands::create(device, Timing::total));
    record(commands);
    measurement.seconds = median_seconds(options, on_gpu, poison, [&] {
        must(commands.submit());
        return must(commands.seconds());
    });
    if (options.stages && on_gpu) {
        Commands staged = must(Commands::create(device, Timing::stages));
        record(staged);
        for (int run = 0; run < 3; ++run) must(staged.run());
        measurement.stages = must(staged.stage_times());
        poison();
        must(commands.run());  // The output to verify is that of the commands that were timed.
    }
    return measurement;
}

void on_threads(unsigned threads, const std::function<void(unsigned)>& work) {
    std::vector<std::future<void>> running;
    for (unsigned thread = 0; thread < threads; ++thread)
        running.push_back(std::async(std::launch::async, work, thread));
    for (auto& thread : running) thread.get();
}

}  // namespace zlane::bench
