// The sort's public functions: their checks, and the way to each device's code.
#include "zlane/sort.hpp"

#include "primitives/common/arguments.hpp"
#include "primitives/common/one_call.hpp"
#include "primitives/sort/cpu.hpp"
#include "primitives/sort/recorder.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace {

using namespace detail;
using dialect::NULL_ADDRESS;

Status check_shape(const Backend& backend, const Sort& sort) {
    ZLANE_TRY(backend.require_waves("sort"));
    ZLANE_TRY(sort.indices ? check_choice("with indices, Sort::value_bytes", sort.value_bytes, {4, 8})
                           : check_choice("Sort::value_bytes", sort.value_bytes, {0, 4, 8}));
    const std::uint32_t width = 8 * size_of(sort.key_type);
    const std::uint32_t end = sort.options.end_bit.value_or(width);
    if (sort.options.begin_bit > end || end > width) {
        return {Code::invalid_argument, "bits " + std::to_string(sort.options.begin_bit) + " to " +
                                            std::to_string(end) + " are not a range of a key of " +
                                            std::to_string(width) + " bits"};
    }
    if (end - sort.options.begin_bit != width && merges_keys(sort.key_type, sort.options.float_order))
        return {Code::invalid_argument,
                "floats in NumPy's order cannot be sorted by only some of their bits"};
    if (sort.segments && sort.options.row_length != 0)
        return {Code::invalid_argument, "the sort has both segments and a row_length"};
    if (sort.segments) ZLANE_TRY(check_count("Segments::count", sort.segments->count));
    return check_count("Sort::count", sort.count);
}

std::uint64_t size_of_offsets(const Segments& segments) { return 4 * (segments.count.maximum + 1); }

Status check_offsets(const Segments& segments, const Array& output, std::uint64_t count) {
    ZLANE_TRY(check_address("Segments::offsets", segments.offsets, 4));
    const Array offsets{"Segments::offsets", segments.offsets, 1};
    ZLANE_TRY(check_starts_outside(offsets, output, count));
    return count == 0 ? Status() : check_starts_outside(output, offsets, size_of_offsets(segments));
}

Status check_addresses(const Sort& sort) {
    const std::uint64_t count = sort.count.maximum;
    if (sort.value_bytes == 0 && (sort.values != NULL_ADDRESS || sort.sorted_values != NULL_ADDRESS)) {
        return {Code::invalid_argument, "the sort has values, and Sort::value_bytes is 0"};
    }
    if (sort.indices && sort.values != NULL_ADDRESS)
        return {Code::invalid_argument, "the sort has both values and indices"};
    const Array keys{"Sort::keys", sort.keys, size_of(sort.key_type)};
    const Array sorted_keys{"Sort::sorted_keys", sort.sorted_keys, size_of(sort.key_type)};
    const Array values{"Sort::values", sort.values, sort.indices ? 0 : sort.value_bytes};
    const Array sorted_values{"Sort::sorted_values", sort.sorted_values, sort.value_bytes};
    for (const Array& array : {keys, sorted_keys, values, sorted_values})
        ZLANE_TRY(check_array(array, count));
    if (sort.segments) {
        ZLANE_TRY(check_offsets(*sort.segments, sorted_keys, count));
        ZLANE_TRY(check_offsets(*sort.segments, sorted_values, count));
    }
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
    if (backend.traits.runs_kernels) return sort_scratch_bytes(backend, sort);
    ScratchCarver sizer;
    SortPasses(sort).take_spares(sort, sizer);
    return sizer.used();
}
ZLANE_CATCH

Status sort(Commands& commands, const Sort& sort, Span scratch) try {
    Recording& recording = Access::recording(commands);
    const Backend& backend = recording.backend();
    ZLANE_TRY(check_shape(backend, sort));
    ZLANE_TRY(check_addresses(sort));
    ScratchCarver carver(scratch);
    if (!backend.traits.runs_kernels) {
        SortPasses passes(sort);
        passes.take_spares(sort, carver);
        ZLANE_TRY(carver.check());
        return recording.record("sort",
                                [&] { recording.call([sort, passes] { sort_on_cpu(sort, passes); }); });
    }
    const SortRecorder recorder(backend, sort, carver);
    ZLANE_TRY(has_parts(sort) ? carver.check(backend.traits.indirect)
                              : check_scratch(backend, carver, sort.count));
    return recording.record({"sort", "prepare(device, sort)"}, [&] {
        recording.reads(sort.count);
        if (sort.segments) {
            recording.reads(sort.segments->count);
            recording.writes(sort.segments->count.clamped, 4);
            recording.reads(sort.segments->offsets, size_of_offsets(*sort.segments));
        }
        recording.reads(sort.keys, sort.count.maximum * size_of(sort.key_type));
        recording.reads(sort.values, sort.count.maximum * sort.value_bytes);
        recording.writes(sort.sorted_keys, sort.count.maximum * size_of(sort.key_type));
        recording.writes(sort.sorted_values, sort.count.maximum * sort.value_bytes);
        recording.lists_output(carver.taken());
        recorder.record(recording);
    });
}
ZLANE_CATCH

Status sort(const Device& device, const Sort& sort) { return run_now(device, sort, zlane::sort); }

Status sort(const Device& device, Type key_type, WritableBytes keys, std::uint32_t value_bytes,
            WritableBytes values, const SortOptions& options) try {
    const std::uint64_t count = keys.size / size_of(key_type);
    const auto key_buffer = upload_array(device, "keys", {keys.data, keys.size}, count, size_of(key_type));
    ZLANE_TRY(key_buffer);
    const auto value_buffer = upload_array(device, "values", {values.data, values.size}, count, value_bytes);
    ZLANE_TRY(value_buffer);
    const Address key_address = key_buffer->address();
    const Address value_address = value_bytes == 0 ? NULL_ADDRESS : value_buffer->address();
    ZLANE_TRY(sort(device, Sort{key_type, key_address, key_address, count, value_bytes, value_address,
                                value_address, options}));
    ZLANE_TRY(device.download(keys, *key_buffer));
    return device.download(values, *value_buffer);
}
ZLANE_CATCH

Result<std::vector<std::uint32_t>> argsort(const Device& device, Type key_type, Bytes keys,
                                           const SortOptions& options) try {
    const std::uint64_t count = keys.size / size_of(key_type);
    const auto key_buffer = upload_array(device, "keys", keys, count, size_of(key_type));
    ZLANE_TRY(key_buffer);
    const auto index_buffer = device.allocate(4 * count);
    ZLANE_TRY(index_buffer);
    const Address key_address = key_buffer->address();
    ZLANE_TRY(sort(device, Sort{key_type, key_address, key_address, count, 4, NULL_ADDRESS,
                                index_buffer->address(), options, true}));
    std::vector<std::uint32_t> indices(count);
    ZLANE_TRY(device.download(indices, *index_buffer));
    return indices;
}
ZLANE_CATCH

}  // namespace zlane
