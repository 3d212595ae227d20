// zlane-bench-loading: times one job from the user's bytes to complete content on a device, by the host's
// clock. bench/loading.py runs it for each of its jobs. It prints the seconds of three routes as JSON:
//
//   zlane    a Loader, with its defaults
//   libzstd  all cores decode into one reused pinned buffer, and each uploads what it has decoded
//   floor    all cores bring the compressed bytes to the device, and nothing is decoded
#include <zstd.h>

#include <CLI/CLI.hpp>
#include <atomic>
#include <cstring>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <thread>

#include "bench.hpp"

namespace zlane::bench {
namespace {

/// Some whole frames, or for the floor any bytes: what one thread takes at a time.
struct Task {
    std::string path;  ///< Empty if the input is in memory.
    ByteRange input;
    ByteRange output;
};

struct LoadingJob {
    std::string memory;
    Load load;
    std::vector<Task> decoding;
    std::vector<Task> staging;
    std::uint64_t input_bytes = 0;
    std::uint64_t output_bytes = 0;
};

void read_range(const std::string& path, ByteRange range, char* to) {
    std::ifstream file(path, std::ios::binary);
    file.seekg(std::streamoff(range.start)).read(to, std::streamsize(range.stop - range.start));
    if (!file) throw std::runtime_error("cannot read " + path);
}

/// With `in_memory` there is one file, which is read beforehand, and each of its frames is an item.
void describe(LoadingJob& job, const std::vector<std::string>& paths, bool in_memory) {
    constexpr std::uint64_t task_bytes = 2 << 20;
    for (const std::string& path : paths) {
        job.memory.resize(std::filesystem::file_size(path));
        read_range(path, {0, job.memory.size()}, job.memory.data());
        const std::string source = in_memory ? "" : path;
        job.load.sources.push_back(in_memory ? Source::host(job.memory) : Source::file(path));
        if (in_memory) job.load.ranges.emplace();
        for (const FrameInfo& frame : list_frames(job.memory).frames) {
            if (frame.position == 0 || job.output_bytes - job.decoding.back().output.start >= task_bytes)
                job.decoding.push_back({source, {frame.position, 0}, {job.output_bytes, 0}});
            job.decoding.back().input.stop = frame.position + frame.size;
            job.decoding.back().output.stop = job.output_bytes += frame.content_size.value();
            if (in_memory) job.load.ranges->push_back({frame.position, frame.position + frame.size});
        }
        for (std::uint64_t at = 0; at < job.memory.size(); at += task_bytes) {
            const std::uint64_t size = std::min(task_bytes, job.memory.size() - at);
            job.staging.push_back({source, {at, at + size}, {job.input_bytes, job.input_bytes + size}});
            job.input_bytes += size;
        }
    }
}

class Routes {
public:
    Routes(const Device& device, const LoadingJob& job, const Options& options)
        : device_(device),
          job_(job),
          options_(options),
          pinned_(must(device.allocate(std::max(job.input_bytes, job.output_bytes), Memory::host))),
          target_(must(device.allocate(pinned_.size()))),
          scratch_(std::max(std::thread::hardware_concurrency(), 1U)) {}

    double floor() {
        return time_tasks(job_.staging, [&](const Task& task, unsigned /*thread*/, char* to) {
            if (!task.path.empty()) return read_range(task.path, task.input, to);
            std::memcpy(to, &job_.memory[task.input.start], task.input.stop - task.input.start);
        });
    }

    double libzstd() {
        return time_tasks(job_.decoding, [&](const Task& task, unsigned thread, char* to) {
            const std::uint64_t size = task.input.stop - task.input.start;
            std::string& read = scratch_[thread];
            if (!task.path.empty()) {
                read.resize(std::max(read.size(), size));
                read_range(task.path, task.input, read.data());
            }
            const char* from = task.path.empty() ? &job_.memory[task.input.start] : read.data();
            const std::uint64_t room = task.output.stop - task.output.start;
            if (ZSTD_decompress(to, room, from, size) != room) throw std::runtime_error("libzstd failed");
        });
    }

    /// Its content is compared with what `libzstd` has left in the pinned buffer.
    double zlane() {
        const Loader loader = must(Loader::create(device_));
        Loaded loaded = must(loader.run(job_.load));  // Which builds the pipelines.
        const auto poison = [&] {
            if (loaded.content.size() != 0)
                must(device_.upload(loaded.content, std::string(job_.output_bytes, '#')));
        };
        const double seconds = median_seconds(options_, true, poison, [&] {
            loaded = {};
            return seconds_of([&] { loaded = must(loader.run(job_.load)); });
        });
        must(loaded.status());
        std::string found(loaded.content.size(), '\0');
        must(device_.download(found, loaded.content));
        if (found != std::string_view(static_cast<const char*>(pinned_.data()), job_.output_bytes))
            throw std::runtime_error("zlane and libzstd disagree");
        return seconds;
    }

private:
    static double seconds_of(const std::function<void()>& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }

    /// `fill` writes a task's output to pinned memory. A thread takes runs of tasks, and uploads a run at a
    /// time.
    double time_tasks(const std::vector<Task>& tasks,
                      const std::function<void(const Task&, unsigned, char*)>& fill) {
        constexpr std::size_t most_runs = 512;
        const std::size_t per_run = (tasks.size() + most_runs - 1) / most_runs;
        auto* pinned = static_cast<char*>(pinned_.data());
        std::atomic<std::size_t> next{0};
        const auto work = [&](unsigned thread) {
            for (std::size_t first = 0; (first = next.fetch_add(per_run)) < tasks.size();) {
                const std::size_t end = std::min(first + per_run, tasks.size());
                for (std::size_t i = first; i < end; ++i)
                    fill(tasks[i], thread, pinned + tasks[i].output.start);
                const std::uint64_t start = tasks[first].output.start;
                must(device_.upload(target_.span().subspan(start),
                                    {pinned + start, tasks[end - 1].output.stop - start}));
            }
        };
        const auto threads = unsigned(std::min(scratch_.size(), tasks.size()));
        return median_seconds(
            options_, true, [] {},
            [&] {
                next = 0;
                return seconds_of([&] { on_threads(threads, work); });
            });
    }

    const Device& device_;
    const LoadingJob& job_;
    const Options& options_;
    Buffer pinned_;
    Buffer target_;
    std::vector<std::string> scratch_;  ///< Each thread's, for a file's bytes.
};

}  // namespace
}  // namespace zlane::bench

int main(int argc, char** argv) try {
    using namespace zlane::bench;
    CLI::App app("Times loading .zst files onto a device, beside libzstd and beside only uploading them.");
    Options options;
    std::string device_id = "auto";
    std::vector<std::string> paths;
    bool in_memory = false;
    LoadingJob job;
    app.add_option("files", paths, "Whose frames state their sizes")->required()->check(CLI::ExistingFile);
    app.add_option("--device", device_id);
    app.add_option("--runs", options.runs)->check(CLI::PositiveNumber);
    app.add_flag("--in-memory", in_memory, "Start from the bytes of one file, with an item for each frame");
    app.add_flag("--verify,!--no-verify", job.load.verify_checksums, "zlane's checksums");
    CLI11_PARSE(app, argc, argv);
    if (in_memory && paths.size() != 1) throw std::runtime_error("--in-memory takes one file");

    describe(job, paths, in_memory);
    const zlane::Device device = must(zlane::Device::open(device_id));
    Routes routes(device, job, options);
    options.warm_up_seconds = 0.3;
    const nlohmann::json seconds{
        {"floor", routes.floor()}, {"libzstd", routes.libzstd()}, {"zlane", routes.zlane()}};
    std::cout << seconds << '\n';
} catch (const std::exception& error) {
    std::cerr << "zlane-bench-loading: " << error.what() << '\n';
    return 1;
}
