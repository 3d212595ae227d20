// What code for a CUDA architecture may count on, for the kernels and for the host that launches them.
#pragma once

#include <cstdint>

namespace zlane::dialect {

struct CudaLimits {
    std::uint32_t shared_bytes;      ///< Of a group.
    std::uint32_t resident_threads;  ///< Of a multiprocessor.
};

/// The least that any GPU from this architecture on allows. 80 stands for sm_80.
constexpr CudaLimits cuda_limits(int architecture) {
    return architecture >= 80 ? CudaLimits{99 * 1024, 1536} : CudaLimits{48 * 1024, 1024};
}

}  // namespace zlane::dialect
