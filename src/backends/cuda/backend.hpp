// The `cuda` device: a GPU's primary context, shared with any CUDA runtime in the process.
#pragma once

#include <mutex>
#include <unordered_map>

#include "backends/cuda/driver.hpp"
#include "runtime/backend.hpp"

namespace zlane::detail::cuda {

struct Function {
    CUmodule module = nullptr;
    CUfunction handle = nullptr;
    int threads = 0;
};

class CudaBackend final : public Backend {
public:
    CudaBackend(const Driver& loaded, CUdevice device, CUcontext retained)
        : driver(loaded), context(retained), device_(device) {}
    ~CudaBackend() override;

    Result<std::unique_ptr<Allocation>> allocate(std::uint64_t bytes, Memory memory) override;
    Status prepare(const Kernel& kernel) override { return function(kernel).status(); }
    Result<std::unique_ptr<CommandList>> create_list() override;

    /// Loads the kernel on first use.
    Result<Function> function(const Kernel& kernel);

    const Driver driver;
    CUcontext context;

private:
    CUdevice device_;
    std::mutex mutex_;
    std::unordered_map<const Kernel*, Function> functions_;
};

}  // namespace zlane::detail::cuda
