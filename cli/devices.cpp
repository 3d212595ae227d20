#include "devices.hpp"

#include <algorithm>
#include <cstdio>
#include <thread>

#include "failure.hpp"
#include "file.hpp"

namespace zlane::cli {
namespace {

const std::string& dictionary_path(const Options& options) {
    return options.patch_from.empty() ? options.dictionary : options.patch_from;
}

std::string read_dictionary(const std::string& path) {
    return path.empty() ? "" : File(path, Opening::read, path).read_all();
}

}  // namespace

Engines::Engines(const Options& options)
    : options_(options),
      dictionary_(read_dictionary(dictionary_path(options))),
      usual_(open(options.device == "auto" ? "cpu" : options.device)) {}

Engine Engines::open(const std::string& id) const {
    const Device device = require(Device::open(id, {.threads = options_.threads}));
    if (dictionary_.empty()) return {device, {}};
    const auto format = options_.patch_from.empty() ? DictionaryFormat::automatic : DictionaryFormat::raw;
    const auto dictionaries = Dictionaries::create_one(device, dictionary_, format);
    if (!dictionaries) throw Failure(dictionary_path(options_) + ": " + dictionaries.status().message());
    return {device, *dictionaries};
}

const Engine& Engines::for_file(std::uint64_t bytes) {
    // A GPU costs about half a second to start and stop. In that time each thread gets through this much
    // input, and one frame keeps about three busy.
    constexpr std::uint64_t bytes_per_thread = 150 << 20;
    if (options_.device != "auto" || bytes < bytes_per_thread) return usual_;
    const unsigned threads = options_.threads != 0 ? options_.threads : std::thread::hardware_concurrency();
    if (bytes < bytes_per_thread * std::clamp(threads, 1U, 3U)) return usual_;
    if (!best_) best_ = open("auto");
    return *best_;
}

std::uint64_t Engines::max_window_bytes() const {
    return std::max<std::uint64_t>(options_.max_window_bytes,
                                   options_.patch_from.empty() ? 0 : dictionary_.size());
}

void print_devices(const std::vector<DeviceInfo>& devices) {
    for (const DeviceInfo& device : devices) {
        std::printf("%-9s %s", device.id.c_str(), device.name.c_str());
        if (!device.problem.empty()) {
            std::printf("%sunavailable: %s", device.name.empty() ? "" : ", ", device.problem.c_str());
        } else {
            if (device.wave_size > 1) std::printf(", wave size %u", device.wave_size);
            if (device.memory_bytes != 0)
                std::printf(", %.1f GiB", static_cast<double>(device.memory_bytes) / (1 << 30));
            if (device.software) std::printf(", software");
            if (!device.operations.decode)
                std::printf(", decoding unavailable: %s", device.limitation.c_str());
        }
        std::printf("\n");
    }
}

}  // namespace zlane::cli
