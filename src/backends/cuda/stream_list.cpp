// Commands as launches on the caller's stream. Its own order is the only barrier needed, and where the GPU
// allows it, dispatches with none between them overlap.
#include <utility>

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
        const ContextScope scope(driver_, backend_.context);
        return check(
            backend_.launch(*function, groups, arguments.data, stream_, std::exchange(next_, Start::beside)));
    }

    Status barrier() override {
        if (next_ == Start::beside) next_ = Start::early;
        return {};
    }

    Status end_operation() override {
        next_ = Start::in_order;  // The caller may put anything on the stream before the next.
        return {};
    }

    Status copy(Span to, Span from) override {
        next_ = Start::in_order;
        const ContextScope scope(driver_, backend_.context);
        return check(driver_.cuMemcpyAsync(to.address, from.address, from.size, stream_));
    }

    Status timestamp() override {
        next_ = Start::in_order;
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
    Start next_ = Start::in_order;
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
