// zlane/cuda.hpp in a build without CUDA, so that a program which uses it links everywhere.
#include "backends/backends.hpp"
#include "zlane/cuda.hpp"

namespace zlane::cuda {

Result<Device> adopt(CUctx_st* /*context*/) { return detail::not_built(); }
Result<Commands> commands(const Device& /*device*/, CUstream_st* /*stream*/) { return detail::not_built(); }
Result<std::function<Status()>> mark(const Device& /*device*/, CUstream_st* /*stream*/) {
    return detail::not_built();
}

}  // namespace zlane::cuda
