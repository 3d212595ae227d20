// The CUDA driver API, loaded at run time. zlane links no CUDA library.
#pragma once

#include <cuda.h>

#include "zlane/status.hpp"

// cuda.h renames many of these by macro (cuMemAlloc to cuMemAlloc_v2); members and symbols follow it.
#define ZLANE_CUDA_FUNCTIONS(X)    \
    X(cuInit)                      \
    X(cuDriverGetVersion)          \
    X(cuGetErrorString)            \
    X(cuDeviceGet)                 \
    X(cuDeviceGetCount)            \
    X(cuDeviceGetName)             \
    X(cuDeviceGetAttribute)        \
    X(cuDeviceTotalMem)            \
    X(cuDevicePrimaryCtxRetain)    \
    X(cuDevicePrimaryCtxRelease)   \
    X(cuCtxGetCurrent)             \
    X(cuCtxGetDevice)              \
    X(cuCtxPushCurrent)            \
    X(cuCtxPopCurrent)             \
    X(cuCtxSynchronize)            \
    X(cuCtxGetStreamPriorityRange) \
    X(cuPointerGetAttributes)      \
    X(cuMemAlloc)                  \
    X(cuMemFree)                   \
    X(cuMemHostAlloc)              \
    X(cuMemHostRegister)           \
    X(cuMemHostUnregister)         \
    X(cuMemFreeHost)               \
    X(cuMemcpyAsync)               \
    X(cuModuleLoadData)            \
    X(cuModuleUnload)              \
    X(cuModuleGetFunction)         \
    X(cuModuleGetGlobal)           \
    X(cuFuncSetAttribute)          \
    X(cuFuncGetAttribute)          \
    X(cuLaunchKernelEx)            \
    X(cuStreamCreate)              \
    X(cuStreamCreateWithPriority)  \
    X(cuStreamWaitEvent)           \
    X(cuStreamDestroy)             \
    X(cuStreamSynchronize)         \
    X(cuEventCreate)               \
    X(cuEventRecord)               \
    X(cuEventQuery)                \
    X(cuEventSynchronize)          \
    X(cuEventDestroy)              \
    X(cuEventElapsedTime)          \
    X(cuGraphCreate)               \
    X(cuGraphDestroy)              \
    X(cuGraphAddKernelNode)        \
    X(cuGraphAddMemcpyNode)        \
    X(cuGraphAddEventRecordNode)   \
    X(cuGraphInstantiateWithFlags) \
    X(cuGraphExecDestroy)          \
    X(cuGraphLaunch)

namespace zlane::detail::cuda {

/// CUgraphEdgeData, which toolkits older than 12.3 lack.
struct EdgeData {
    unsigned char from_port;
    unsigned char to_port;
    unsigned char type;
    unsigned char reserved[5];
};

struct Driver {
#define ZLANE_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    ZLANE_CUDA_FUNCTIONS(ZLANE_MEMBER)
#undef ZLANE_MEMBER

    /// cuCtxRecordEvent, which is null in drivers older than CUDA 12.5.
    CUresult(CUDAAPI* record_context)(CUcontext, CUevent) = nullptr;

    /// cuGraphAddDependencies_v2, which is null in drivers older than CUDA 12.3.
    CUresult(CUDAAPI* add_edges)(CUgraph, const CUgraphNode*, const CUgraphNode*, const EdgeData*,
                                 std::size_t) = nullptr;

    /// Loads and initialises the driver.
    static Result<Driver> load();

    Status check(CUresult result, const char* doing) const;
};

/// Makes a context current, and gives the thread its own back afterwards.
class ContextScope {
public:
    ContextScope(const Driver& driver, CUcontext context)
        : driver_(driver), pushed_(driver.cuCtxPushCurrent(context) == CUDA_SUCCESS) {}
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;
    ~ContextScope() {
        CUcontext popped = nullptr;
        if (pushed_) driver_.cuCtxPopCurrent(&popped);
    }

    [[nodiscard]] bool entered() const { return pushed_; }

private:
    const Driver& driver_;
    bool pushed_;
};

}  // namespace zlane::detail::cuda
