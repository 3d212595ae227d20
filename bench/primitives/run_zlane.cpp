#include "primitives/jobs.hpp"

namespace zlane::bench {
namespace {

template <class Operation>
Measurement measure(const DeviceJob& arrays, const Options& options, const Operation& operation,
                    Status (*record)(Commands&, const Operation&, Span)) {
    const Buffer scratch = must(arrays.device.allocate(must(scratch_bytes(arrays.device, operation))));
    Measurement measurement = time_commands(
        arrays.device, options, [&] { arrays.poison(); },
        [&](Commands& commands) { must(record(commands, operation, scratch)); });
    measurement.scratch_bytes = scratch.size();
    arrays.verify();
    return measurement;
}

}  // namespace

Measurement run_zlane(const DeviceJob& arrays, const Options& options) {
    const Recipe& recipe = arrays.job.recipe;
    const Address input = arrays.input.address();
    const Address output = arrays.output.address();
    const std::uint64_t count = arrays.job.count;
    if (recipe.primitive == Primitive::scan) {
        return measure(arrays, options,
                       Scan{recipe.type, input, output, count, 0, {false, ScanAlgorithm(recipe.algorithm)}},
                       scan);
    }
    if (recipe.primitive == Primitive::compact) {
        const Compact operation{arrays.extra.address(),       1, input, 4, false, output, count,
                                arrays.extra_output.address()};
        return measure(arrays, options, operation, compact);
    }
    if (recipe.primitive == Primitive::fill) {
        return measure(arrays, options, Fill{arrays.output, fill_byte, 1, 0, arrays.output.size()}, fill);
    }
    Sort operation{recipe.type, input, output, count};
    operation.options.algorithm = SortAlgorithm(recipe.algorithm);
    if (recipe.values) {
        operation.value_bytes = 4;
        operation.values = arrays.extra.address();
        operation.sorted_values = arrays.extra_output.address();
    }
    return measure(arrays, options, operation, sort);
}

}  // namespace zlane::bench
