// The events that time one list.
#pragma once

#include "backends/cuda/backend.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::cuda {

class Timestamps {
public:
    explicit Timestamps(const CudaBackend& backend) : driver_(backend.driver), context_(backend.context) {}
    Timestamps(const Timestamps&) = delete;
    Timestamps& operator=(const Timestamps&) = delete;

    ~Timestamps() {
        if (events_.empty()) return;
        const ContextScope scope(driver_, context_);
        for (CUevent event : events_) {
            if (event) driver_.cuEventDestroy(event);
        }
    }

    /// A new event, for the list to record.
    Result<CUevent> add() {
        const ContextScope scope(driver_, context_);
        CUevent& event = events_.emplace_back();
        ZLANE_TRY(driver_.check(driver_.cuEventCreate(&event, CU_EVENT_DEFAULT), "cuEventCreate"));
        return event;
    }

    /// Each one's, from the first.
    Result<std::vector<double>> seconds() const {
        const ContextScope scope(driver_, context_);
        std::vector<double> seconds;
        for (CUevent event : events_) {
            float milliseconds = 0;
            const CUresult result = driver_.cuEventElapsedTime(&milliseconds, events_[0], event);
            ZLANE_TRY(result == CUDA_ERROR_NOT_READY ? CommandList::not_run_yet()
                                                     : driver_.check(result, "reading a timestamp"));
            seconds.push_back(static_cast<double>(milliseconds) / 1e3);
        }
        return seconds;
    }

private:
    const Driver& driver_;
    CUcontext context_;
    std::vector<CUevent> events_;
};

}  // namespace zlane::detail::cuda
