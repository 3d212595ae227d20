// Commands as launches on the caller's stream, whose own order is the only barrier needed.
#include "backends/cuda/timestamps.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "zlane/cuda.hpp"

namespace zlane::detail::cuda {
namespace {

class StreamList final : public CommandList {
public:
    StreamList(CudaBackend& backend, CUstream stream)
        : backend_(backend), driver_(backend.driver), stream_(stream) {}

    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) override {
        const auto function = backend_.function(kernel);
        ZLANE_TRY(function);
        void* argument = const_cast<void*>(arguments.data);
        const ContextScope scope(driver_, backend_.context);
        return check(driver_.cuLaunchKernel(function->handle, groups, 1, 1, function->threads, 1, 1,
                                            function->bulk_shared_bytes, stream_, &argument, nullptr));
    }

    Status barrier() override { return {}; }

    Status copy(Span to, Span from) override {
        const ContextScope scope(driver_, backend_.context);
        return check(driver_.cuMemcpyAsync(to.address, from.address, from.size, stream_));
    }

    Status timestamp() override {
        const auto event = timestamps_.add();
        ZLANE_TRY(event);
        const ContextScope scope(driver_, backend_.context);
        return check(driver_.cuEventRecord(*event, stream_));
    }

    Result<std::vector<double>> timestamps() override { return timestamps_.seconds(); }

private:
    Status check(CUresult result) const {
        if (result != CUDA_ERROR_INVALID_HANDLE) return driver_.check(result, "launching on the stream");
        return {Code::invalid_argument, "the stream is not one of the context of " + backend_.info.id};
    }

    CudaBackend& backend_;
    const Driver& driver_;
    CUstream stream_;
    Timestamps timestamps_{backend_};
};

}  // namespace
}  // namespace zlane::detail::cuda

zlane::Result<zlane::Commands> zlane::cuda::timed_commands(const Device& device, CUstream stream,
                                                           Timing timing) try {
    using namespace detail;
    const auto backend = detail::cuda::CudaBackend::of(device);
    ZLANE_TRY(backend);
    return Access::borrow(device, std::make_unique<detail::cuda::StreamList>(**backend, stream), timing);
}
ZLANE_CATCH
