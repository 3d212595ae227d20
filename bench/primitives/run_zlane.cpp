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
    for (std::uint64_t at = 0; at < job.inputs[0].size(); at += size)
        items.push_back({arrays.inputs[0].address() + at, arrays.outputs[0].address() + at, size});
    const Buffer table = must(arrays.device.upload(items));
    const Extents extents{{arrays.inputs[0]}, {arrays.outputs[0]}};
    const Unshuffle operation{table.address(),          items.size(), job.recipe.shuffle,
                              job.recipe.element_bytes, size,         &extents};
    Measurement measurement = time_commands(
        arrays.device, options, [&] { arrays.poison(); },
        [&](Commands& commands) { must(unshuffle(commands, operation)); });
    arrays.verify();
    return measurement;
}

Measurement measure_compact(const DeviceJob& arrays, const Options& options) {
    const Recipe& recipe = arrays.job.recipe;
    std::vector<CompactArray> more;
    for (std::size_t i = 1; i < recipe.item_bytes.size() && recipe.item_bytes[i] != 0; ++i)
        more.push_back(
            {arrays.inputs[i].address(), recipe.item_bytes[i], false, arrays.outputs[i].address()});
    const Compact operation{.flags = arrays.inputs[3].address(),
                            .items = arrays.inputs[0].address(),
                            .item_bytes = recipe.item_bytes[0],
                            .output = arrays.outputs[0].address(),
                            .count = arrays.job.count,
                            .kept = arrays.outputs[3].address(),
                            .bit_flags = recipe.bit_flags,
                            .more = more.data(),
                            .more_count = more.size()};
    return measure(arrays, options, operation, compact);
}

Sort sort_of(const DeviceJob& arrays) {
    const Recipe& recipe = arrays.job.recipe;
    Sort operation{recipe.type, arrays.inputs[0].address(), arrays.outputs[0].address(), arrays.job.count};
    operation.options = {.algorithm = SortAlgorithm(recipe.algorithm),
                         .float_order = recipe.float_order,
                         .row_length = recipe.segments ? 0 : recipe.length};
    if (recipe.segments) operation.segments = {arrays.inputs[2].address(), arrays.job.segment_count()};
    if (recipe.payload == Payload::none) return operation;
    operation.indices = recipe.payload == Payload::indices;
    operation.value_bytes = 4;
    operation.values = operation.indices ? 0 : arrays.inputs[1].address();
    operation.sorted_values = arrays.outputs[1].address();
    return operation;
}

}  // namespace

Measurement run_zlane(const DeviceJob& arrays, const Options& options) {
    const Recipe& recipe = arrays.job.recipe;
    const Address input = arrays.inputs[0].address();
    const Span output = arrays.outputs[0];
    const std::uint64_t count = arrays.job.count;
    switch (recipe.primitive) {
        case Primitive::scan: {
            const ScanOptions how{false, ScanAlgorithm(recipe.algorithm), recipe.op};
            return measure(arrays, options, Scan{recipe.type, input, output.address, count, 0, how}, scan);
        }
        case Primitive::reduce:
            return measure(arrays, options, Reduce{recipe.type, input, output.address, count, recipe.op},
                           reduce);
        case Primitive::compact: return measure_compact(arrays, options);
        case Primitive::runs:
            return measure(arrays, options,
                           Runs{recipe.type, input, count, output.address, 0, arrays.outputs[1].address(),
                                arrays.outputs[3].address()},
                           runs);
        case Primitive::fill:
            return measure(arrays, options, Fill{output, fill_byte, 1, 0, output.size}, fill);
        case Primitive::unshuffle: return measure_unshuffle(arrays, options);
        default: return measure(arrays, options, sort_of(arrays), sort);
    }
}

}  // namespace zlane::bench
