// CUB, behind plain functions so that only two small files need nvcc. Null `scratch` asks for its size.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace zlane::bench {

struct CubCall {
    void* scratch;
    std::size_t& scratch_bytes;
    void* inputs[4];  ///< These two are as in JobArrays.
    void* outputs[4];
    int count;
    int segments;
    cudaStream_t stream;

    template <class T = std::uint32_t>
    [[nodiscard]] const T* input(int index) const {
        return static_cast<const T*>(inputs[index]);
    }

    template <class T = std::uint32_t>
    [[nodiscard]] T* output(int index) const {
        return static_cast<T*>(outputs[index]);
    }
};

int cub_version();

cudaError_t cub_scan(const CubCall& call);
cudaError_t cub_scan_max(const CubCall& call);
cudaError_t cub_reduce(const CubCall& call);
cudaError_t cub_reduce_max(const CubCall& call);
cudaError_t cub_compact(const CubCall& call);
cudaError_t cub_compact_three(const CubCall& call);
cudaError_t cub_compact_12(const CubCall& call);
cudaError_t cub_compact_bits(const CubCall& call);
cudaError_t cub_runs(const CubCall& call);
cudaError_t cub_sort_32(const CubCall& call);
cudaError_t cub_sort_64(const CubCall& call);
cudaError_t cub_sort_f16(const CubCall& call);
cudaError_t cub_sort_f32(const CubCall& call);
cudaError_t cub_sort_pairs(const CubCall& call);
cudaError_t cub_sort_pairs_64(const CubCall& call);
cudaError_t cub_segmented_radix_sort(const CubCall& call);
cudaError_t cub_segmented_sort(const CubCall& call);

}  // namespace zlane::bench
