#include <cuda_fp16.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "cub_calls.hpp"

namespace zlane::bench {
namespace {

template <class Key>
cudaError_t sort_keys(const CubCall& call) {
    return cub::DeviceRadixSort::SortKeys(call.scratch, call.scratch_bytes, call.input<Key>(0),
                                          call.output<Key>(0), call.count, 0, 8 * sizeof(Key), call.stream);
}

template <class Key>
cudaError_t sort_pairs(const CubCall& call) {
    return cub::DeviceRadixSort::SortPairs(call.scratch, call.scratch_bytes, call.input<Key>(0),
                                           call.output<Key>(0), call.input(1), call.output(1), call.count, 0,
                                           8 * sizeof(Key), call.stream);
}

}  // namespace

cudaError_t cub_sort_32(const CubCall& call) { return sort_keys<std::uint32_t>(call); }
cudaError_t cub_sort_64(const CubCall& call) { return sort_keys<std::uint64_t>(call); }
cudaError_t cub_sort_f16(const CubCall& call) { return sort_keys<__half>(call); }
cudaError_t cub_sort_f32(const CubCall& call) { return sort_keys<float>(call); }

cudaError_t cub_sort_pairs(const CubCall& call) { return sort_pairs<std::uint32_t>(call); }
cudaError_t cub_sort_pairs_64(const CubCall& call) { return sort_pairs<std::uint64_t>(call); }

cudaError_t cub_segmented_radix_sort(const CubCall& call) {
    return cub::DeviceSegmentedRadixSort::SortKeys(
        call.scratch, call.scratch_bytes, call.input(0), call.output(0), call.count, call.segments,
        call.input<int>(2), call.input<int>(2) + 1, 0, 32, call.stream);
}

cudaError_t cub_segmented_sort(const CubCall& call) {
    return cub::DeviceSegmentedSort::StableSortKeys(call.scratch, call.scratch_bytes, call.input(0),
                                                    call.output(0), call.count, call.segments,
                                                    call.input<int>(2), call.input<int>(2) + 1, call.stream);
}

}  // namespace zlane::bench
