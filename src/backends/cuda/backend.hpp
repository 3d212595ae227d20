// The `cuda` device: a GPU's primary context, shared with any CUDA runtime in the process, or the caller's.
#pragma once

#include <array>
#include <mutex>

#include "backends/cuda/driver.hpp"
#include "backends/kernel_cache.hpp"
#include "backends/spares.hpp"
#include "runtime/backend.hpp"

namespace zlane::detail::cuda {

struct Function {
    CUmodule module = nullptr;
    CUfunction handle = nullptr;
    unsigned threads = 0;
    unsigned bulk_shared_bytes = 0;
    bool waits = false;  ///< It waits for the kernel before it by itself: see cuda.cuh.
};

/// When a kernel starts, if the last thing on its stream is another of zlane's.
enum class Start : std::uint8_t {
    in_order,  ///< After that one has ended, as any launch does.
    early,     ///< It may be launched sooner, and then waits by itself.
    beside,    ///< It may run at the same time.
};

/// The streams of a one-time list, and the event that orders them. They are kept for the next list.
struct Lanes {
    /// Streams share the GPU's few hardware queues. With more, eight lists would no longer run side by side.
    std::array<CUstream, 2> streams{};
    CUevent event = nullptr;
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
    Result<std::unique_ptr<CommandList>> create_one_time_list() override;
    std::optional<Span> find_pinned(Bytes host) const override;
    Result<std::shared_ptr<Fence>> fence_all_work() override;

    /// Fails for a device of another kind.
    static Result<CudaBackend*> of(const Device& device);

    /// Loads the kernel on first use.
    Result<Function> function(const Kernel& kernel) {
        return functions_.get(kernel, [&] { return load(kernel); });
    }

    /// With the context current. A function that cannot wait by itself always starts in order.
    CUresult launch(const Function& function, std::uint32_t groups, const void* arguments, CUstream stream,
                    Start start) const;

    const Driver driver;
    CUcontext context;
    Spares<Lanes> spare_lanes;
    CUstream upload_stream = nullptr;  ///< Shared by the one-time lists, and created with the first lanes.
    std::mutex upload_mutex;

private:
    Result<Function> load(const Kernel& kernel) const;
    Status create_lanes(Lanes& lanes);
    void destroy_lanes(const Lanes& lanes) const;

    CUdevice device_;
    bool retained_;
    KernelCache<Function> functions_;
};

}  // namespace zlane::detail::cuda
