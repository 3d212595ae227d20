// The recorded scan: its checks, and the `cpu` device's loop.
#include "zlane/scan.hpp"

#include "primitives/common/arguments.hpp"
#include "primitives/scan/recorder.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace {

using namespace detail;
using dialect::object_at;

Status check_shape(const Backend& backend, const Scan& scan) {
    if (scan.type == Type::f64) return {Code::invalid_argument, "a scan takes integers or f32, and not f64"};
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

/// `Running` is wider for floats: a serial sum in f32 stops growing long before a GPU's tree of sums does.
template <class T, class Running = T>
void scan_on_cpu(const Scan& scan) {
    const std::uint64_t count = read_on_host(scan.count);
    Running sum = 0;
    for (std::uint64_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
        const Running next = sum + object_at<const T>(scan.input + at);
        object_at<T>(scan.output + at) = static_cast<T>(scan.options.exclusive ? sum : next);
        sum = next;
    }
    if (scan.total != 0) object_at<T>(scan.total) = static_cast<T>(sum);
}

}  // namespace

Status prepare(const Device& device, const Scan& scan) try {
    ZLANE_TRY(check_shape(Access::backend(device), scan));
    return prepare_scan(Access::backend(device), scan.type);
}
ZLANE_CATCH

Result<std::uint64_t> scratch_bytes(const Device& device, const Scan& scan) try {
    const Backend& backend = Access::backend(device);
    ZLANE_TRY(check_shape(backend, scan));
    return backend.info.kind == DeviceKind::cpu ? 0 : scan_scratch_bytes(backend, scan);
}
ZLANE_CATCH

Status scan(Commands& commands, const Scan& scan, Span scratch) try {
    Recording& recording = Access::recording(commands);
    const Backend& backend = recording.backend();
    ZLANE_TRY(check_shape(backend, scan));
    ZLANE_TRY(check_addresses(scan));
    if (backend.info.kind == DeviceKind::cpu) {
        const auto loop = scan.type == Type::f32    ? scan_on_cpu<float, double>
                          : size_of(scan.type) == 8 ? scan_on_cpu<std::uint64_t>
                                                    : scan_on_cpu<std::uint32_t>;
        return recording.record("scan", [&] { recording.call([loop, scan] { loop(scan); }); });
    }
    ScratchCarver carver(scratch);
    const ScanRecorder recorder(backend, scan, carver);
    ZLANE_TRY(check_scratch(backend, carver, scan.count));
    return recording.record({"scan", "prepare(device, scan)"}, [&] {
        recording.reads(scan.count);
        recording.reads(scan.input, scan.count.maximum * size_of(scan.type));
        recording.writes(scan.output, scan.count.maximum * size_of(scan.type));
        recording.writes(scan.total, size_of(scan.type));
        recording.lists_output(carver.taken());
        recorder.record(recording);
    });
}
ZLANE_CATCH

}  // namespace zlane
