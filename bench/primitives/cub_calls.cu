#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "cub_calls.hpp"

namespace zlane::bench {
namespace {

struct ThreeWords {
    std::uint32_t words[3];
};

struct BitOfMask {
    const std::uint8_t* mask;

    __host__ __device__ bool operator()(int index) const {
        return mask[unsigned(index) / 8] >> unsigned(index) % 8 & 1;
    }
};

template <class Items, class Flags, class Output>
cudaError_t select(const CubCall& call, Items items, Flags flags, Output output) {
    return cub::DeviceSelect::Flagged(call.scratch, call.scratch_bytes, items, flags, output, call.output(3),
                                      call.count, call.stream);
}

}  // namespace

int cub_version() { return CUB_VERSION; }

cudaError_t cub_scan(const CubCall& call) {
    return cub::DeviceScan::InclusiveSum(call.scratch, call.scratch_bytes, call.input(0), call.output(0),
                                         call.count, call.stream);
}

cudaError_t cub_scan_max(const CubCall& call) {
    return cub::DeviceScan::InclusiveScan(call.scratch, call.scratch_bytes, call.input<float>(0),
                                          call.output<float>(0), cuda::maximum<>(), call.count, call.stream);
}

cudaError_t cub_reduce(const CubCall& call) {
    return cub::DeviceReduce::Sum(call.scratch, call.scratch_bytes, call.input(0), call.output(0), call.count,
                                  call.stream);
}

cudaError_t cub_reduce_max(const CubCall& call) {
    return cub::DeviceReduce::Max(call.scratch, call.scratch_bytes, call.input<float>(0),
                                  call.output<float>(0), call.count, call.stream);
}

cudaError_t cub_compact(const CubCall& call) {
    return select(call, call.input(0), call.input<std::uint8_t>(3), call.output(0));
}

cudaError_t cub_compact_three(const CubCall& call) {
    return select(call, thrust::make_zip_iterator(call.input(0), call.input(1), call.input<std::uint64_t>(2)),
                  call.input<std::uint8_t>(3),
                  thrust::make_zip_iterator(call.output(0), call.output(1), call.output<std::uint64_t>(2)));
}

cudaError_t cub_compact_12(const CubCall& call) {
    return select(call, call.input<ThreeWords>(0), call.input<std::uint8_t>(3), call.output<ThreeWords>(0));
}

cudaError_t cub_compact_bits(const CubCall& call) {
    const BitOfMask bit{call.input<std::uint8_t>(3)};
    return select(call, call.input(0),
                  thrust::make_transform_iterator(thrust::make_counting_iterator(0), bit), call.output(0));
}

cudaError_t cub_runs(const CubCall& call) {
    return cub::DeviceRunLengthEncode::Encode(call.scratch, call.scratch_bytes, call.input(0), call.output(0),
                                              call.output(1), call.output(3), call.count, call.stream);
}

}  // namespace zlane::bench
