// What the parts of the benchmark share.
#pragma once

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "../tests/support/must.hpp"
#include "zlane/zlane.hpp"

namespace zlane::bench {

struct Options {
    std::string corpus;
    std::string folder;
    std::vector<std::string> only;     ///< Workloads; empty for all.
    std::vector<std::string> devices;  ///< Empty for every real one.
    std::vector<std::string> without;  ///< Peers.
    std::uint64_t total_bytes = 1 << 30;
    std::uint64_t frame_bytes = 0;
    int level = 3;
    unsigned threads = 0;
    unsigned runs = 9;
    double warm_up_seconds = 2;
    std::vector<unsigned> sizes{16, 20, 22, 25, 28};  ///< Of the primitives, as powers of two.
    bool sweep = false;
    bool primitives = false;
    bool pipelines = false;
    bool stages = false;
    bool json = false;
};

inline bool contains(const std::vector<std::string>& names, const std::string& name) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

struct Measurement {
    std::string contender;
    double seconds = 0;
    std::uint64_t scratch_bytes = 0;
    std::vector<StageTime> stages{};
    std::string failure{};  ///< If not empty, there is no time.
};

struct Row {
    std::string workload;
    std::uint64_t items = 0;
    std::uint64_t input_bytes = 0;
    std::uint64_t output_bytes = 0;
    std::vector<Measurement> measurements{};
};

struct Entrant {
    std::string name;
    std::string description;
};

struct Report {
    std::vector<Entrant> contenders;
    std::vector<Entrant> left_out;  ///< With the reason as the description.
    std::vector<Row> rows;
    bool counts_items = false;  ///< Rates are of items, and not of output bytes.
};

using support::must;

/// Warms up, calls `poison`, and returns the median of the seconds that `run` reports.
/// Something that takes over two seconds is run once.
double median_seconds(const Options& options, bool on_gpu, const std::function<void()>& poison,
                      const std::function<double()>& run);

/// The same for what `record` appends, by the device's own timestamps.
Measurement time_commands(const Device& device, const Options& options, const std::function<void()>& poison,
                          const std::function<void(Commands&)>& record);

/// Runs `work(thread)` on each of `threads` threads.
void on_threads(unsigned threads, const std::function<void(unsigned)>& work);

/// Also shows the row's times on standard error, so that a run that is cut short has still said them.
void add_row(Report& report, Row row);

void run_preparation_suite(const Options& options, const std::vector<Device>& devices, Report& report);

void print_table(const Report& report);
void print_json(const Report& report);

}  // namespace zlane::bench
