// zlane/cuda.hpp in a build without CUDA, so that a program which uses it links everywhere.
#include "backends/backends.hpp"
#include "runtime/try.hpp"
#include "zlane/cuda.hpp"

namespace zlane::cuda {

Result<Device> adopt(CUctx_st* /*context*/) try { return detail::not_built(); }
ZLANE_CATCH

Result<Commands> timed_commands(const Device& /*device*/, CUstream_st* /*stream*/, Timing /*timing*/) try {
    return detail::not_built();
}
ZLANE_CATCH

Result<std::function<Status()>> mark(const Device& /*device*/, CUstream_st* /*stream*/) try {
    return detail::not_built();
}
ZLANE_CATCH

}  // namespace zlane::cuda
