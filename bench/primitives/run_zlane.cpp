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

Measurement measure_unshuffle(const DeviceJob& arrays, const Options& options) {
    const Job& job = arrays.job;
    const std::uint64_t size = shuffled_item_bytes(job);
    std::vector<ShuffledItem> items;
    for (std::uint64_t at = 0; at < job.input.size(); at += size)
        items.push_back({arrays.input.address() + at, arrays.output.address() + at, size});
    const Buffer table = must(arrays.device.upload(items));
    const Extents extents{{arrays.input}, {arrays.output}};
    const Unshuffle operation{table.address(),          items.size(), job.recipe.shuffle,
                              job.recipe.element_bytes, size,         &extents};
    Measurement measurement = time_commands(
        arrays.device, options, [&] { arrays.poison(); },
        [&](Commands& commands) { must(unshuffle(commands, operation)); });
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
    if (recipe.primitive == Primitive::unshuffle) return measure_unshuffle(arrays, options);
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
