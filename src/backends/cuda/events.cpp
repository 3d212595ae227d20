// Points in other people's work, as CUDA events: behind one stream, or behind all that a context has queued.
#include "backends/cuda/backend.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "zlane/cuda.hpp"

namespace zlane::detail::cuda {
namespace {

class Event final : public Fence {
public:
    explicit Event(CudaBackend& backend) : backend_(backend.shared_from_this(), &backend) {}

    ~Event() override {
        const ContextScope scope(backend_->driver, backend_->context);
        if (event_) backend_->driver.cuEventDestroy(event_);
    }

    /// `record` is given the new event.
    template <class Record>
    static Result<std::shared_ptr<Event>> create(CudaBackend& backend, const Record& record) {
        const Driver& driver = backend.driver;
        const ContextScope scope(driver, backend.context);
        auto made = std::make_shared<Event>(backend);
        ZLANE_TRY(
            driver.check(driver.cuEventCreate(&made->event_, CU_EVENT_DISABLE_TIMING), "cuEventCreate"));
        ZLANE_TRY(driver.check(record(made->event_), "recording an event"));
        return made;
    }

    bool passed() override {
        const ContextScope scope(backend_->driver, backend_->context);
        return backend_->driver.cuEventQuery(event_) == CUDA_SUCCESS;
    }

    Status wait() const {
        const ContextScope scope(backend_->driver, backend_->context);
        return backend_->driver.check(backend_->driver.cuEventSynchronize(event_), "waiting for the stream");
    }

private:
    std::shared_ptr<CudaBackend> backend_;
    CUevent event_ = nullptr;
};

}  // namespace

Result<std::shared_ptr<Fence>> CudaBackend::fence_all_work() {
    const auto event = Event::create(*this, [&](CUevent fresh) {
        // An event that was never recorded counts as passed, which it is after the wait.
        return driver.record_context ? driver.record_context(context, fresh) : driver.cuCtxSynchronize();
    });
    ZLANE_TRY(event);
    return std::shared_ptr<Fence>(*event);
}

}  // namespace zlane::detail::cuda

zlane::Result<std::function<zlane::Status()>> zlane::cuda::mark(const Device& device, CUstream stream) try {
    using namespace detail::cuda;
    const auto backend = CudaBackend::of(device);
    ZLANE_TRY(backend);
    const auto event = Event::create(
        **backend, [&](CUevent fresh) { return (*backend)->driver.cuEventRecord(fresh, stream); });
    ZLANE_TRY(event);
    return std::function<Status()>([recorded = *event] { return recorded->wait(); });
}
ZLANE_CATCH
