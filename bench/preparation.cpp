// How long each operation's pipelines take to build, on a device that has just been opened.
#include <array>
#include <chrono>

#include "contenders.hpp"

namespace zlane::bench {
namespace {

struct Preparation {
    const char* name;
    Status (*run)(const Device&);
};

constexpr auto preparations = std::to_array<Preparation>({
    {"decode", [](const Device& device) { return prepare_decode(device); }},
    {"scan", [](const Device& device) { return prepare(device, Scan{}); }},
    {"sort", [](const Device& device) { return prepare(device, Sort{}); }},
    {"compact", [](const Device& device) { return prepare(device, Compact{}); }},
    {"fill", [](const Device& device) { return prepare(device, Fill{}); }},
});

}  // namespace

void run_preparation_suite(const Options& options, const std::vector<Device>& devices, Report& report) {
    for (const Preparation* preparation : chosen(preparations, options)) {
        Row row{std::string("prepare ") + preparation->name};
        for (const Device& listed : devices) {
            // Operations share kernels, so each gets a device that has built none.
            const Device device = must(Device::open(listed.info().id));
            const auto start = std::chrono::steady_clock::now();
            const Status prepared = preparation->run(device);
            const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
            row.measurements.push_back({.contender = device.info().id,
                                        .seconds = taken.count(),
                                        .failure = prepared ? "" : prepared.message()});
        }
        add_row(report, std::move(row));
    }
}

}  // namespace zlane::bench
