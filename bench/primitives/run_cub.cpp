#include "cuda_timer.hpp"
#include "primitives/cub_calls.hpp"
#include "primitives/jobs.hpp"

namespace zlane::bench {
namespace {

cudaError_t enqueue(const Recipe& recipe, const CubCall& call) {
    if (recipe.primitive == Primitive::scan) return cub_scan(call);
    if (recipe.primitive == Primitive::compact) return cub_compact(call);
    if (recipe.primitive == Primitive::fill) {
        return cudaMemsetAsync(call.output, fill_byte, 4 * static_cast<std::size_t>(call.count), call.stream);
    }
    if (recipe.primitive == Primitive::unshuffle) {
        return cudaMemcpyAsync(call.output, call.input, 4 * static_cast<std::size_t>(call.count),
                               cudaMemcpyDeviceToDevice, call.stream);
    }
    return recipe.values              ? cub_sort_pairs(call)
           : recipe.type == Type::u64 ? cub_sort_64(call)
                                      : cub_sort_32(call);
}

}  // namespace

std::string describe_cub() {
    const int number = cub_version();
    return "CUB " + std::to_string(number / 100000) + "." + std::to_string(number / 100 % 1000) + "." +
           std::to_string(number % 100);
}

Measurement run_cub(const DeviceJob& arrays, const Options& options) {
    CudaTimer timer(arrays.device);
    const Recipe& recipe = arrays.job.recipe;
    std::size_t bytes = 0;
    CubCall call{nullptr,
                 bytes,
                 pointer_to<void>(arrays.input.address()),
                 pointer_to<void>(arrays.output.address()),
                 pointer_to<void>(arrays.extra.address()),
                 pointer_to<void>(arrays.extra_output.address()),
                 static_cast<int>(arrays.job.count),
                 timer.stream};
    must(enqueue(recipe, call));
    const Buffer scratch = must(arrays.device.allocate(bytes));
    call.scratch = pointer_to<void>(scratch.address());

    // zlane's commands are a graph, so CUB gets the better of a stream and a graph.
    const auto work = [&] { must(enqueue(recipe, call)); };
    const auto poison = [&] { arrays.poison(); };
    const double on_stream = median_seconds(options, true, poison, [&] { return timer.time(work); });
    timer.capture(work);
    const double as_graph = median_seconds(options, true, poison, [&] { return timer.replay(); });
    if (recipe.primitive == Primitive::unshuffle) {
        arrays.verify_copy();
    } else {
        arrays.verify();
    }
    return {"cub", std::min(on_stream, as_graph), bytes};
}

}  // namespace zlane::bench
