// CUB, behind plain functions so that only one small file needs nvcc. Null `scratch` asks for its size.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace zlane::bench {

struct CubCall {
    void* scratch;
    std::size_t& scratch_bytes;
    const void* input;
    void* output;
    const void* extra;
    void* extra_output;
    int count;
    cudaStream_t stream;
};

int cub_version();
cudaError_t cub_scan(const CubCall& call);
cudaError_t cub_compact(const CubCall& call);
cudaError_t cub_sort_32(const CubCall& call);
cudaError_t cub_sort_64(const CubCall& call);
cudaError_t cub_sort_pairs(const CubCall& call);

}  // namespace zlane::bench
