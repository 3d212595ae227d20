#include "zstd/suite.hpp"

#include <cstdio>

#include "zstd/device_batch.hpp"

namespace zlane::bench {
namespace {

struct Contender {
    std::string name;
    Device device;
    Measurement (*run)(const DeviceBatch&, const Options&);
};

void add_nvcomp([[maybe_unused]] const std::vector<Device>& devices,
                [[maybe_unused]] std::vector<Contender>& contenders, Report& report) {
#if defined(ZLANE_WITH_NVCOMP)
    for (const Device& device : devices) {
        if (device.info().kind != DeviceKind::cuda) continue;
        contenders.push_back({"nvcomp", device, run_nvcomp});
        report.contenders.push_back({"nvcomp", describe_nvcomp() + " on " + device.info().name});
        return;
    }
    report.left_out.push_back({"nvcomp", "no cuda device is in the run"});
#else
    report.left_out.push_back({"nvcomp", "it was not installed when zlane-bench was built"});
#endif
}

std::vector<std::string> chosen_workloads(const Options& options) {
    if (options.corpus.empty()) throw std::runtime_error("name a folder of your own files, or give --corpus");
    std::vector<std::string> all = standard_workload_names();
    for (const std::string& name : options.only) {
        if (contains(all, name)) continue;
        std::string message = "there is no workload " + name + "; there are";
        for (const std::string& known : all) message += " " + known;
        throw std::runtime_error(message);
    }
    return options.only.empty() ? all : options.only;
}

Row run_workload(const Workload& workload, const std::vector<Contender>& contenders, const Options& options) {
    std::fprintf(stderr, "%s\n", workload.name.c_str());
    Row row{workload.name, workload.items.size(), workload.input_bytes(), workload.output_bytes()};
    for (const Contender& contender : contenders) {
        if (workload.has_checksums && contender.name == "nvcomp") continue;  // It does not verify them.
        if (workload.from_host && contender.device.info().kind == DeviceKind::cpu) continue;
        try {
            row.measurements.push_back(contender.run(DeviceBatch(contender.device, workload), options));
        } catch (const std::runtime_error& error) {
            row.measurements.push_back({.contender = contender.name, .failure = error.what()});
        }
    }
    return row;
}

}  // namespace

void run_zstd_suite(const Options& options, const std::vector<Device>& devices, Report& report) {
    std::vector<Contender> contenders;
    contenders.reserve(devices.size() + 2);
    for (const Device& device : devices) contenders.push_back({device.info().id, device, run_zlane});
    if (!contains(options.without, "nvcomp")) add_nvcomp(devices, contenders, report);
    if (!contains(options.without, "libzstd")) {
        contenders.push_back({"libzstd", must(Device::open("cpu")), run_libzstd});
        report.contenders.push_back({"libzstd", describe_libzstd(options)});
    }

    if (!options.folder.empty()) {
        report.rows.push_back(run_workload(folder_workload(options), contenders, options));
        return;
    }
    for (const std::string& name : chosen_workloads(options)) {
        report.rows.push_back(run_workload(standard_workload(name, options), contenders, options));
    }
}

}  // namespace zlane::bench
