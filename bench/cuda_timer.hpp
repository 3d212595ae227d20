// Timing a peer's work on a CUDA stream.
#pragma once

#include <cuda_runtime_api.h>

#include "bench.hpp"

namespace zlane::bench {

inline void must(cudaError_t error) {
    if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

template <class T>
T* pointer_to(Address address) {
    return reinterpret_cast<T*>(address);
}

/// zlane's `cuda` devices use the primary context, so the CUDA runtime can use their buffers.
class CudaTimer {
public:
    explicit CudaTimer(const Device& device) {
        must(cudaSetDevice(std::stoi(device.info().id.substr(device.info().id.find(':') + 1))));
        must(cudaStreamCreate(&stream));
        must(cudaEventCreate(&start_));
        must(cudaEventCreate(&end_));
    }
    CudaTimer(const CudaTimer&) = delete;
    CudaTimer& operator=(const CudaTimer&) = delete;
    ~CudaTimer() {
        if (graph_) cudaGraphExecDestroy(graph_);
        cudaEventDestroy(end_);
        cudaEventDestroy(start_);
        cudaStreamDestroy(stream);
    }

    /// The GPU's seconds for what `enqueue` puts on the stream.
    double time(const std::function<void()>& enqueue) const {
        must(cudaEventRecord(start_, stream));
        enqueue();
        must(cudaEventRecord(end_, stream));
        return elapsed();
    }

    /// Makes a graph of the same, for replay().
    void capture(const std::function<void()>& enqueue) {
        cudaGraph_t graph = nullptr;
        must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
        must(cudaEventRecordWithFlags(start_, stream, cudaEventRecordExternal));
        enqueue();
        must(cudaEventRecordWithFlags(end_, stream, cudaEventRecordExternal));
        must(cudaStreamEndCapture(stream, &graph));
        must(cudaGraphInstantiateWithFlags(&graph_, graph, 0));
        must(cudaGraphDestroy(graph));
    }

    [[nodiscard]] double replay() const {
        must(cudaGraphLaunch(graph_, stream));
        return elapsed();
    }

    cudaStream_t stream = nullptr;

private:
    [[nodiscard]] double elapsed() const {
        must(cudaStreamSynchronize(stream));
        float milliseconds = 0;
        must(cudaEventElapsedTime(&milliseconds, start_, end_));
        return static_cast<double>(milliseconds) / 1e3;
    }

    cudaGraphExec_t graph_ = nullptr;
    cudaEvent_t start_ = nullptr;
    cudaEvent_t end_ = nullptr;
};

}  // namespace zlane::bench
