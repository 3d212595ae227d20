// The scan's public functions: their checks, and the `cpu` device's loop.
#include "zlane/scan.hpp"

#include "primitives/common/arguments.hpp"
#include "primitives/common/one_call.hpp"
#include "primitives/scan/operators.hpp"
#include "primitives/scan/recorder.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace {

using namespace detail;
using dialect::NULL_ADDRESS;
using dialect::object_at;

Status check_shape(const Backend& backend, const Scan& scan) {
    ZLANE_TRY(check_operator("a scan", scan.type, scan.options.op));
    const ScanAlgorithm algorithm = scan.options.algorithm;
    if (algorithm == ScanAlgorithm::single_pass || algorithm == ScanAlgorithm::reduce_then_scan) {
        ZLANE_TRY(backend.require_waves("that scan algorithm"));
    }
    return check_count("Scan::count", scan.count);
}

Status check_addresses(const Scan& scan) {
    const Array input{"Scan::input", scan.input, size_of(scan.type)};
    const Array output{"Scan::output", scan.output, size_of(scan.type)};
    ZLANE_TRY(check_array(input, scan.count.maximum));
    ZLANE_TRY(check_array(output, scan.count.maximum));
    ZLANE_TRY(check_optional("Scan::total", scan.total, size_of(scan.type)));
    return check_same_or_apart(output, input, scan.count.maximum);
}

const ScanKernels& kernels_for(const Scan& scan) {
    static constexpr ByOperator<ScanKernels> all{sums_of_u32, sums_of_u64, sums_of_f32, maxima_of_32,
                                                 maxima_of_64};
    return all.of(scan.type, scan.options.op);
}

void scan_on_cpu(const Scan& scan) {
    with_running(scan.type, scan.options.op, [&](auto running) {
        using T = typename decltype(running)::Element;
        const std::uint64_t count = read_on_host(scan.count);
        for (std::uint64_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
            const T before = running.result();
            running.add(object_at<const T>(scan.input + at));
            object_at<T>(scan.output + at) = scan.options.exclusive ? before : running.result();
        }
        if (scan.total != NULL_ADDRESS) object_at<T>(scan.total) = running.result();
    });
}

}  // namespace

Status prepare(const Device& device, const Scan& scan) try {
    Backend& backend = Access::backend(device);
    ZLANE_TRY(check_shape(backend, scan));
    return backend.prepare_all(scan_kernels(backend, kernels_for(scan)));
}
ZLANE_CATCH

Result<std::uint64_t> scratch_bytes(const Device& device, const Scan& scan) try {
    const Backend& backend = Access::backend(device);
    ZLANE_TRY(check_shape(backend, scan));
    return backend.traits.runs_kernels ? scan_scratch_bytes(backend, scan) : 0;
}
ZLANE_CATCH

Status scan(Commands& commands, const Scan& scan, Span scratch) try {
    Recording& recording = Access::recording(commands);
    const Backend& backend = recording.backend();
    ZLANE_TRY(check_shape(backend, scan));
    ZLANE_TRY(check_addresses(scan));
    if (!backend.traits.runs_kernels)
        return recording.record("scan", [&] { recording.call([scan] { scan_on_cpu(scan); }); });
    ScratchCarver carver(scratch);
    const ScanRecorder recorder(backend, scan, carver);
    ZLANE_TRY(check_scratch(backend, carver, scan.count));
    return recording.record({"scan", "prepare(device, scan)"}, [&] {
        recording.reads(scan.count);
        recording.reads(scan.input, scan.count.maximum * size_of(scan.type));
        recording.writes(scan.output, scan.count.maximum * size_of(scan.type));
        recording.writes(scan.total, size_of(scan.type));
        recording.lists_output(carver.taken());
        recorder.record(recording, kernels_for(scan));
    });
}
ZLANE_CATCH

Status scan(const Device& device, const Scan& scan) { return run_now(device, scan, zlane::scan); }

Status scan(const Device& device, Type type, WritableBytes values, const ScanOptions& options) try {
    const std::uint64_t count = values.size / size_of(type);
    const auto buffer = upload_array(device, "values", {values.data, values.size}, count, size_of(type));
    ZLANE_TRY(buffer);
    ZLANE_TRY(scan(device, Scan{type, buffer->address(), buffer->address(), count, NULL_ADDRESS, options}));
    return device.download(values, *buffer);
}
ZLANE_CATCH

}  // namespace zlane
