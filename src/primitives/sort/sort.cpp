// The recorded sort: its checks, and the way to each device's code.
#include "zlane/sort.hpp"

#include "primitives/common/arguments.hpp"
#include "primitives/sort/cpu.hpp"
#include "primitives/sort/recorder.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace {

using namespace detail;

Status check_shape(const Backend& backend, const Sort& sort) {
    ZLANE_TRY(backend.require_waves("sort"));
    ZLANE_TRY(check_choice("Sort::value_bytes", sort.value_bytes, {0, 4, 8}));
    const std::uint32_t width = 8 * size_of(sort.key_type);
    const std::uint32_t end = sort.options.end_bit.value_or(width);
    if (sort.options.begin_bit > end || end > width) {
        return {Code::invalid_argument, "bits " + std::to_string(sort.options.begin_bit) + " to " +
                                            std::to_string(end) + " are not a range of a key of " +
                                            std::to_string(width) + " bits"};
    }
    return check_count("Sort::count", sort.count);
}

Status check_addresses(const Sort& sort) {
    const std::uint64_t count = sort.count.maximum;
    if (sort.value_bytes == 0 && (sort.values != 0 || sort.sorted_values != 0)) {
        return {Code::invalid_argument, "the sort has values, and Sort::value_bytes is 0"};
    }
    const Array keys{"Sort::keys", sort.keys, size_of(sort.key_type)};
    const Array sorted_keys{"Sort::sorted_keys", sort.sorted_keys, size_of(sort.key_type)};
    const Array values{"Sort::values", sort.values, sort.value_bytes};
    const Array sorted_values{"Sort::sorted_values", sort.sorted_values, sort.value_bytes};
    for (const Array& array : {keys, sorted_keys, values, sorted_values})
        ZLANE_TRY(check_array(array, count));
    ZLANE_TRY(check_same_or_apart(sorted_keys, keys, count));
    ZLANE_TRY(check_same_or_apart(sorted_values, values, count));
    ZLANE_TRY(check_apart(sorted_keys, values, count));
    ZLANE_TRY(check_apart(sorted_values, keys, count));
    return check_apart(sorted_keys, sorted_values, count);
}

}  // namespace

Status prepare(const Device& device, const Sort& sort) try {
    ZLANE_TRY(check_shape(Access::backend(device), sort));
    return prepare_sort(Access::backend(device), sort);
}
ZLANE_CATCH

Result<std::uint64_t> scratch_bytes(const Device& device, const Sort& sort) try {
    const Backend& backend = Access::backend(device);
    ZLANE_TRY(check_shape(backend, sort));
    ScratchCarver sizer;
    if (backend.info.kind == DeviceKind::cpu) {
        const SortPasses passes(sort, sizer);
    } else {
        const SortRecorder recorder(backend, sort, sizer);
    }
    return sizer.used();
}
ZLANE_CATCH

Status sort(Commands& commands, const Sort& sort, Span scratch) try {
    Recording& recording = Access::recording(commands);
    const Backend& backend = recording.backend();
    ZLANE_TRY(check_shape(backend, sort));
    ZLANE_TRY(check_addresses(sort));
    ScratchCarver carver(scratch);
    if (backend.info.kind == DeviceKind::cpu) {
        const SortPasses passes(sort, carver);
        ZLANE_TRY(carver.check());
        return recording.record("sort",
                                [&] { recording.call([sort, passes] { sort_on_cpu(sort, passes); }); });
    }
    const SortRecorder recorder(backend, sort, carver);
    ZLANE_TRY(check_scratch(backend, carver, sort.count));
    return recording.record({"sort", "prepare(device, sort)"}, [&] {
        recording.reads(sort.count);
        recording.reads(sort.keys, sort.count.maximum * size_of(sort.key_type));
        recording.reads(sort.values, sort.count.maximum * sort.value_bytes);
        recording.writes(sort.sorted_keys, sort.count.maximum * size_of(sort.key_type));
        recording.writes(sort.sorted_values, sort.count.maximum * sort.value_bytes);
        recording.lists_output(carver.taken());
        recorder.record(recording);
    });
}
ZLANE_CATCH

}  // namespace zlane
