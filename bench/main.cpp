// zlane-bench: zlane beside its peers, in one run, with every output verified.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <thread>

#include "bench.hpp"
#include "primitives/jobs.hpp"
#include "zstd/suite.hpp"

namespace zlane::bench {
namespace {

void describe_options(CLI::App& app, Options& options) {
    const CLI::AsSizeValue size(false);
    app.add_option("FOLDER", options.folder,
                   "Your own files: each .zst as it is, and the others compressed first")
        ->check(CLI::ExistingDirectory);
    app.add_option("--frame-size", options.frame_bytes, "Cut the folder's files into frames of this size")
        ->transform(size);
    app.add_option("--level", options.level, "The level for the folder's files")->capture_default_str();
    app.add_flag("--sweep", options.sweep,
                 "Join the folder's files, and try each power of four of frame size and of count")
        ->needs("FOLDER");
    app.add_option("--corpus", options.corpus,
                   "For the standard workloads: a folder with general/, assets/ and tables/")
        ->envname("ZLANE_CORPUS");
    app.add_option("--total", options.total_bytes, "Their size, or the most in a sweep; 1GiB by default")
        ->transform(size)
        ->check(CLI::PositiveNumber);
    app.add_flag("--primitives", options.primitives, "Time scan, sort and the other primitives instead");
    app.add_option("--sizes", options.sizes, "Their counts, as powers of two")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::Range(1, 30))
        ->capture_default_str();
    app.add_flag("--pipelines", options.pipelines, "Time the building of each operation's pipelines instead")
        ->excludes("--primitives");
    app.add_option("--only", options.only, "Run just these workloads")
        ->delimiter(',')
        ->allow_extra_args(false);
    app.add_option("--device", options.devices, "zlane's devices; by default each GPU and cpu")
        ->delimiter(',')
        ->allow_extra_args(false);
    app.add_option("--without", options.without,
                   "Peers to leave out; `stream` is zlane on the caller's CUDA stream")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember({"nvcomp", "libzstd", "cub", "stream"}));
    app.add_option("--threads", options.threads, "For cpu and libzstd")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
    app.add_option("--runs", options.runs, "Take the median of this many")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
    app.add_option("--warm-up", options.warm_up_seconds, "Seconds on a GPU before timing")
        ->capture_default_str();
    app.add_flag("--stages", options.stages, "Also give milliseconds for each stage, run apart");
    app.add_flag("--json", options.json, "Print JSON instead of a table");
}

std::vector<Device> open_devices(const Options& options, Report& report) {
    std::vector<std::string> ids = options.devices;
    if (ids.empty()) {
        for (const DeviceInfo& info : list_devices()) {
            if (info.problem.empty() && !info.software) {
                ids.push_back(info.id);
            } else {
                report.left_out.push_back({info.id, info.problem.empty() ? "it is software" : info.problem});
            }
        }
    }
    std::vector<Device> devices;
    for (const std::string& id : ids) {
        const DeviceInfo& info = devices.emplace_back(must(Device::open(id, {options.threads}))).info();
        report.contenders.push_back({info.id, std::string("zlane ") + version() + " on " + info.name});
    }
    return devices;
}

int run(int argc, char** argv) {
    Options options;
    options.threads = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
    CLI::App app("Times zlane beside nvCOMP, libzstd and CUB, and verifies every output.", "zlane-bench");
    describe_options(app, options);
    CLI11_PARSE(app, argc, argv);

    Report report;
    const auto suite = options.pipelines    ? run_preparation_suite
                       : options.primitives ? run_primitives_suite
                                            : run_zstd_suite;
    suite(options, open_devices(options, report), report);
    (options.json ? print_json : print_table)(report);
    for (const Row& row : report.rows) {
        for (const Measurement& measurement : row.measurements) {
            if (!measurement.failure.empty()) return 1;
        }
    }
    return 0;
}

}  // namespace
}  // namespace zlane::bench

int main(int argc, char** argv) try {
    return zlane::bench::run(argc, argv);
} catch (const std::exception& error) {
    std::fprintf(stderr, "zlane-bench: %s\n", error.what());
    return 1;
}
