#include "cuda_timer.hpp"
#include "primitives/cub_calls.hpp"
#include "primitives/jobs.hpp"

namespace zlane::bench {
namespace {

using Enqueue = cudaError_t (*)(const CubCall&);

cudaError_t set_bytes(const CubCall& call) {
    return cudaMemsetAsync(call.outputs[0], fill_byte, 4 * static_cast<std::size_t>(call.count), call.stream);
}

cudaError_t copy_bytes(const CubCall& call) {
    return cudaMemcpyAsync(call.outputs[0], call.inputs[0], 4 * static_cast<std::size_t>(call.count),
                           cudaMemcpyDeviceToDevice, call.stream);
}

/// An argsort's peer is given its indices ready made.
Enqueue sort_for(const Recipe& recipe) {
    if (recipe.length != 0) return cub_segmented_radix_sort;
    if (recipe.payload != Payload::none) return recipe.type == Type::u64 ? cub_sort_pairs_64 : cub_sort_pairs;
    if (recipe.type == Type::u32 || recipe.type == Type::u64)
        return recipe.type == Type::u32 ? cub_sort_32 : cub_sort_64;
    return recipe.type == Type::f16 ? cub_sort_f16 : cub_sort_f32;
}

Enqueue peer_for(const Recipe& recipe) {
    const bool adds = recipe.op == Operator::sum;
    switch (recipe.primitive) {
        case Primitive::scan: return adds ? cub_scan : cub_scan_max;
        case Primitive::reduce: return adds ? cub_reduce : cub_reduce_max;
        case Primitive::compact:
            if (recipe.item_bytes[1] != 0) return cub_compact_three;
            return recipe.bit_flags            ? cub_compact_bits
                   : recipe.item_bytes[0] == 4 ? cub_compact
                                               : cub_compact_12;
        case Primitive::runs: return cub_runs;
        case Primitive::fill: return set_bytes;
        case Primitive::unshuffle: return copy_bytes;
        default: return sort_for(recipe);
    }
}

/// zlane's commands are a graph, so CUB gets the better of a stream and, where it can be captured, a graph.
Measurement measure_peer(const DeviceJob& arrays, const Options& options, Enqueue enqueue, bool as_graph) {
    CudaTimer timer(arrays.device);
    const Job& job = arrays.job;
    std::size_t bytes = 0;
    CubCall call{nullptr, bytes, {}, {}, int(job.count), int(job.segment_count()), timer.stream};
    for (std::size_t i = 0; i < arrays.inputs.size(); ++i) {
        call.inputs[i] = pointer_to<void>(arrays.inputs[i].address());
        call.outputs[i] = pointer_to<void>(arrays.outputs[i].address());
    }
    must(enqueue(call));
    const Buffer scratch = must(arrays.device.allocate(bytes));
    call.scratch = pointer_to<void>(scratch.address());

    const auto work = [&] { must(enqueue(call)); };
    const auto poison = [&] { arrays.poison(); };
    double seconds = median_seconds(options, true, poison, [&] { return timer.time(work); });
    if (as_graph) {
        timer.capture(work);
        seconds = std::min(seconds, median_seconds(options, true, poison, [&] { return timer.replay(); }));
    }
    job.recipe.primitive == Primitive::unshuffle ? arrays.verify_copy() : arrays.verify();
    return {"cub", seconds, bytes};
}

}  // namespace

std::string describe_cub() {
    const int number = cub_version();
    return "CUB " + std::to_string(number / 100000) + "." + std::to_string(number / 100 % 1000) + "." +
           std::to_string(number % 100);
}

Measurement run_cub(const DeviceJob& arrays, const Options& options) {
    const Enqueue enqueue = peer_for(arrays.job.recipe);
    Measurement first = measure_peer(arrays, options, enqueue, true);
    if (enqueue != cub_segmented_radix_sort) return first;
    // CUB has two segmented sorts, and the better stands. The second waits for the GPU partway.
    Measurement second = measure_peer(arrays, options, cub_segmented_sort, false);
    return first.seconds < second.seconds ? first : second;
}

}  // namespace zlane::bench
