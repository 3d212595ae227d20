// The `cuda` device: a GPU's primary context, shared with any CUDA runtime in the process, or the caller's.
#pragma once

#include "backends/cuda/driver.hpp"
#include "backends/kernel_cache.hpp"
#include "runtime/backend.hpp"

namespace zlane::detail::cuda {

struct Function {
    CUmodule module = nullptr;
    CUfunction handle = nullptr;
    unsigned threads = 0;
    unsigned bulk_shared_bytes = 0;
};

class CudaBackend final : public Backend {
public:
    /// Releases a primary context that was `retained` for it.
    CudaBackend(const Driver& loaded, const DeviceInfo& described, CUdevice device, CUcontext used,
                bool retained);
    ~CudaBackend() override;

    Result<std::unique_ptr<Allocation>> allocate(std::uint64_t bytes, Memory memory) override;
    Status prepare(const Kernel& kernel) override { return function(kernel).status(); }
    bool is_prepared(const Kernel& kernel) const override { return functions_.find(kernel).has_value(); }
    Result<std::unique_ptr<CommandList>> create_list() override;

    /// Loads the kernel on first use.
    Result<Function> function(const Kernel& kernel) {
        return functions_.get(kernel, [&] { return load(kernel); });
    }

    const Driver driver;
    CUcontext context;

private:
    Result<Function> load(const Kernel& kernel) const;

    CUdevice device_;
    bool retained_;
    KernelCache<Function> functions_;
};

}  // namespace zlane::detail::cuda
