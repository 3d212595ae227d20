#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "cub_calls.hpp"

namespace zlane::bench {
namespace {

using u32 = std::uint32_t;

template <class Key>
cudaError_t sort_keys(const CubCall& call) {
    return cub::DeviceRadixSort::SortKeys(call.scratch, call.scratch_bytes,
                                          static_cast<const Key*>(call.input), static_cast<Key*>(call.output),
                                          call.count, 0, 8 * sizeof(Key), call.stream);
}

}  // namespace

int cub_version() { return CUB_VERSION; }

cudaError_t cub_scan(const CubCall& call) {
    return cub::DeviceScan::InclusiveSum(call.scratch, call.scratch_bytes,
                                         static_cast<const u32*>(call.input), static_cast<u32*>(call.output),
                                         call.count, call.stream);
}

cudaError_t cub_compact(const CubCall& call) {
    return cub::DeviceSelect::Flagged(call.scratch, call.scratch_bytes, static_cast<const u32*>(call.input),
                                      static_cast<const std::uint8_t*>(call.extra),
                                      static_cast<u32*>(call.output), static_cast<u32*>(call.extra_output),
                                      call.count, call.stream);
}

cudaError_t cub_sort_32(const CubCall& call) { return sort_keys<u32>(call); }
cudaError_t cub_sort_64(const CubCall& call) { return sort_keys<std::uint64_t>(call); }

cudaError_t cub_sort_pairs(const CubCall& call) {
    return cub::DeviceRadixSort::SortPairs(
        call.scratch, call.scratch_bytes, static_cast<const u32*>(call.input), static_cast<u32*>(call.output),
        static_cast<const u32*>(call.extra), static_cast<u32*>(call.extra_output), call.count, 0, 32,
        call.stream);
}

}  // namespace zlane::bench
