#include "zstd/suite.hpp"

#include "contenders.hpp"
#include "zstd/device_batch.hpp"

namespace zlane::bench {
namespace {

using Entry = Contender<DeviceBatch>;

void add_nvcomp([[maybe_unused]] std::vector<Entry>& contenders, Report& report) {
#if defined(ZLANE_WITH_NVCOMP)
    add_cuda_peer(contenders, report, "nvcomp", describe_nvcomp(), run_nvcomp);
#else
    report.left_out.push_back({"nvcomp", "it was not installed when zlane-bench was built"});
#endif
}

Row run_workload(const Workload& workload, const std::vector<Entry>& contenders, const Options& options) {
    Row row{workload.name, workload.items.size(), workload.input_bytes(), workload.output_bytes()};
    for (const Entry& contender : contenders) {
        // nvCOMP verifies no checksum and takes no dictionary.
        if (contender.name == "nvcomp" && (workload.has_checksums || !workload.dictionary.empty())) continue;
        if (workload.from_host && contender.device.info().kind == DeviceKind::cpu) continue;
        row.measurements.push_back(contender.measure(workload, options));
    }
    return row;
}

}  // namespace

void run_zstd_suite(const Options& options, const std::vector<Device>& devices, Report& report) {
    std::vector<Entry> contenders = zlane_on<DeviceBatch>(devices, run_zlane);
    if (!contains(options.without, "stream"))
        add_cuda_peer(contenders, report, "stream", "zlane, launched on a CUDA stream", run_zlane_on_stream);
    if (!contains(options.without, "nvcomp")) add_nvcomp(contenders, report);
    if (!contains(options.without, "libzstd")) {
        contenders.push_back({"libzstd", must(Device::open("cpu")), run_libzstd});
        report.contenders.push_back({"libzstd", describe_libzstd(options)});
    }

    const auto run = [&](const Workload& workload) {
        add_row(report, run_workload(workload, contenders, options));
    };
    if (options.sweep) return for_each_swept_workload(options, run);
    if (!options.folder.empty()) return run(folder_workload(options));
    if (options.corpus.empty())
        throw std::runtime_error("name a folder of your own files, or give --corpus or --primitives");
    for_each_standard_workload(options, report, run);
}

}  // namespace zlane::bench
