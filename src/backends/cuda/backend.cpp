#include "backends/cuda/backend.hpp"

#include <algorithm>
#include <array>

#include "backends/backends.hpp"
#include "dialect/cuda_limits.hpp"
#include "kernel_list.hpp"
#include "runtime/access.hpp"
#include "runtime/huge_pages.hpp"
#include "runtime/try.hpp"
#include "zlane/cuda.hpp"

namespace zlane::detail {
namespace cuda {
namespace {

constexpr std::array embedded_architectures{ZLANE_CUDA_ARCHITECTURES};  ///< The oldest first.

class CudaAllocation final : public Allocation {
public:
    explicit CudaAllocation(CudaBackend& backend) : backend_(backend.shared_from_this(), &backend) {}

    ~CudaAllocation() override {
        const ContextScope scope(backend_->driver, backend_->context);
        if (pages_) {
            backend_->driver.cuMemHostUnregister(host);
        } else if (host) {
            backend_->driver.cuMemFreeHost(host);
        } else if (span.address != 0) {
            backend_->driver.cuMemFree(span.address);
        }
    }

    /// False if the system or the driver declines.
    bool pin_huge_pages(std::uint64_t bytes) {
        pages_ = map_huge_pages(bytes);
        const std::uint64_t size = round_up(bytes, huge_page_bytes);
        if (pages_ && backend_->driver.cuMemHostRegister(pages_.get(), size, CU_MEMHOSTREGISTER_DEVICEMAP) !=
                          CUDA_SUCCESS)
            pages_.reset();
        host = pages_.get();
        return host != nullptr;
    }

private:
    std::shared_ptr<CudaBackend> backend_;
    std::shared_ptr<void> pages_;
};

int attribute(const Driver& driver, CUdevice device, CUdevice_attribute which) {
    int value = 0;
    driver.cuDeviceGetAttribute(&value, which, device);
    return value;
}

int architecture_of(const Driver& driver, CUdevice device) {
    return 10 * attribute(driver, device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attribute(driver, device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

Result<DeviceInfo> describe(const Driver& driver, unsigned index, CUdevice& device) {
    std::array<char, 256> name{};
    std::size_t memory = 0;
    ZLANE_TRY(driver.check(driver.cuDeviceGet(&device, static_cast<int>(index)), "finding the GPU"));
    ZLANE_TRY(driver.check(driver.cuDeviceGetName(name.data(), name.size(), device), "naming the GPU"));
    ZLANE_TRY(driver.check(driver.cuDeviceTotalMem(&memory, device), "sizing the GPU's memory"));

    DeviceInfo info;
    info.kind = DeviceKind::cuda;
    info.id = "cuda:" + std::to_string(index);
    info.name = name.data();
    info.wave_size = 32;
    info.memory_bytes = info.max_buffer_bytes = memory;
    const int architecture = architecture_of(driver, device);
    if (architecture < embedded_architectures.front()) {
        info.problem = "it is sm_" + std::to_string(architecture) + ", and this build needs sm_" +
                       std::to_string(embedded_architectures.front()) + " or later";
    }
    return info;
}

}  // namespace

CudaBackend::CudaBackend(const Driver& loaded, const DeviceInfo& described, CUdevice device, CUcontext used,
                         bool retained)
    : driver(loaded), context(used), device_(device), retained_(retained) {
    info = described;
    traits.resident_threads = static_cast<std::uint32_t>(
        attribute(driver, device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) *
        attribute(driver, device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR));
    traits.max_groups = INT32_MAX;
    // The code that this GPU is given is no newer than it, or than the build's newest.
    const int architecture = std::min(architecture_of(driver, device), embedded_architectures.back());
    traits.shared_bytes = dialect::cuda_limits(architecture).shared_bytes;
    traits.forward_progress = true;
    traits.tuning = nvidia_tuning;
}

CudaBackend::~CudaBackend() {
    for (const Lanes& lanes : spare_lanes.take_all()) destroy_lanes(lanes);
    {
        const ContextScope scope(driver, context);
        if (upload_stream) driver.cuStreamDestroy(upload_stream);
        for (const auto& [kernel, function] : functions_.entries()) driver.cuModuleUnload(function.module);
    }
    if (retained_) driver.cuDevicePrimaryCtxRelease(device_);
}

Result<std::unique_ptr<Allocation>> CudaBackend::allocate(std::uint64_t bytes, Memory memory) {
    const ContextScope scope(driver, context);
    auto allocation = std::make_unique<CudaAllocation>(*this);
    CUdeviceptr address = 0;
    if (memory == Memory::host) {
        const bool suits_huge_pages =
            bytes >= 2 * huge_page_bytes &&
            attribute(driver, device_, CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM) != 0;
        if (!suits_huge_pages || !allocation->pin_huge_pages(bytes)) {
            ZLANE_TRY(driver.check(driver.cuMemHostAlloc(&allocation->host, bytes, CU_MEMHOSTALLOC_DEVICEMAP),
                                   "cuMemHostAlloc"));
        }
        address = reinterpret_cast<CUdeviceptr>(allocation->host);  // Unified addressing.
    } else {
        ZLANE_TRY(driver.check(driver.cuMemAlloc(&address, bytes), "cuMemAlloc"));
    }
    allocation->span = {address, bytes};
    return std::unique_ptr<Allocation>(std::move(allocation));
}

std::optional<Span> CudaBackend::find_pinned(Bytes host) const {
    const auto address = reinterpret_cast<CUdeviceptr>(host.data);
    unsigned type = 0;
    CUdeviceptr start = 0;
    std::size_t size = 0;
    std::array asked{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                     CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    std::array<void*, asked.size()> answers{&type, &start, &size};
    const ContextScope scope(driver, context);
    if (driver.cuPointerGetAttributes(asked.size(), asked.data(), answers.data(), address) != CUDA_SUCCESS ||
        type != CU_MEMORYTYPE_HOST || address < start || address - start + host.size > size)
        return std::nullopt;
    return Span{address, host.size};
}

Result<CudaBackend*> CudaBackend::of(const Device& device) {
    if (device.info().kind == DeviceKind::cuda) return static_cast<CudaBackend*>(&Access::backend(device));
    return Status(Code::invalid_argument, device.info().id + " is not a CUDA device");
}

Result<Function> CudaBackend::load(const Kernel& kernel) const {
    const ContextScope scope(driver, context);
    const char* doing = "loading a kernel";
    Function function;
    ZLANE_TRY(driver.check(driver.cuModuleLoadData(&function.module, kernel.fatbin.data()), doing));
    CUresult result = driver.cuModuleGetFunction(&function.handle, function.module, kernel.entry);
    std::size_t kib_and_one = 0;
    if (result == CUDA_SUCCESS)
        result = driver.cuModuleGetGlobal(nullptr, &kib_and_one, function.module, "bulk_shared_kib");
    if (result == CUDA_SUCCESS && kib_and_one > 1) {
        function.bulk_shared_bytes = static_cast<unsigned>(1024 * (kib_and_one - 1));
        result = driver.cuFuncSetAttribute(function.handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                           static_cast<int>(function.bulk_shared_bytes));
    }
    // A multiprocessor divides its memory between shared memory and the cache anew only while it is empty. So
    // kernels that are to run side by side must ask for the same division.
    if (result == CUDA_SUCCESS && kernel.crowds_shared_memory)
        result =
            driver.cuFuncSetAttribute(function.handle, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                                      CU_SHAREDMEM_CARVEOUT_MAX_SHARED);
    int compiled_for = 0;  // A newer GPU may be running the PTX of an older one.
    if (result == CUDA_SUCCESS)
        result = driver.cuFuncGetAttribute(&compiled_for, CU_FUNC_ATTRIBUTE_PTX_VERSION, function.handle);
    if (result != CUDA_SUCCESS) {
        driver.cuModuleUnload(function.module);
        return driver.check(result, doing);
    }
    function.threads = kernel.threads;
    function.waits = compiled_for >= 90 && driver.add_edges != nullptr;
    return function;
}

CUresult CudaBackend::launch(const Function& function, std::uint32_t groups, const void* arguments,
                             CUstream stream, Start start) const {
    CUlaunchAttribute overlap{};
    overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    overlap.value.programmaticStreamSerializationAllowed = 1;
    CUlaunchConfig config{};
    config.gridDimX = groups;
    config.blockDimX = function.threads;
    config.gridDimY = config.gridDimZ = config.blockDimY = config.blockDimZ = 1;
    config.sharedMemBytes = function.bulk_shared_bytes;
    config.hStream = stream;
    config.attrs = &overlap;
    config.numAttrs = start != Start::in_order && function.waits ? 1 : 0;
    bool beside = start == Start::beside;
    std::array<void*, 2> parameters{const_cast<void*>(arguments), &beside};
    return driver.cuLaunchKernelEx(&config, function.handle, parameters.data(), nullptr);
}

}  // namespace cuda

Result<std::vector<DeviceInfo>> list_cuda() {
    const auto driver = cuda::Driver::load();
    ZLANE_TRY(driver);
    int count = 0;
    ZLANE_TRY(driver->check(driver->cuDeviceGetCount(&count), "counting GPUs"));
    if (count == 0) return Status(Code::device_unavailable, "the NVIDIA driver shows no GPU");
    std::vector<DeviceInfo> devices;
    for (unsigned index = 0; index < static_cast<unsigned>(count); ++index) {
        CUdevice device = 0;
        const auto info = cuda::describe(*driver, index, device);
        ZLANE_TRY(info);
        devices.push_back(*info);
    }
    return devices;
}

Result<std::shared_ptr<Backend>> open_cuda(unsigned index) {
    const auto driver = cuda::Driver::load();
    ZLANE_TRY(driver);
    CUdevice device = 0;
    const auto info = cuda::describe(*driver, index, device);
    ZLANE_TRY(info);
    CUcontext context = nullptr;
    ZLANE_TRY(driver->check(driver->cuDevicePrimaryCtxRetain(&context, device), "creating a context"));
    auto backend = std::make_shared<cuda::CudaBackend>(*driver, *info, device, context, true);
    // Only the driver knows whether it can run this build's machine code, or compile its PTX.
    if (const Status loaded = backend->prepare(kernels::plan_fill); !loaded) {
        if (loaded.code() == Code::out_of_memory) return loaded;
        return Status(Code::device_unavailable, "the driver cannot load this build's kernels for sm_" +
                                                    std::to_string(cuda::architecture_of(*driver, device)) +
                                                    " (" + loaded.message() +
                                                    "): update it, or add that to ZLANE_CUDA_ARCHITECTURES");
    }
    return std::shared_ptr<Backend>(std::move(backend));
}

bool cuda_needs_a_trial(unsigned index) {
    const auto driver = cuda::Driver::load();
    CUdevice device = 0;
    if (!driver || driver->cuDeviceGet(&device, static_cast<int>(index)) != CUDA_SUCCESS) return true;
    // Machine code serves the later GPUs of its generation too, but not the integrated ones.
    const int architecture = cuda::architecture_of(*driver, device);
    const bool integrated = cuda::attribute(*driver, device, CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
    return std::ranges::none_of(cuda::embedded_architectures, [&](int embedded) {
        return embedded == architecture ||
               (!integrated && embedded / 10 == architecture / 10 && embedded < architecture);
    });
}

}  // namespace zlane::detail

zlane::Result<zlane::Device> zlane::cuda::adopt(CUcontext context) try {
    using namespace detail::cuda;
    const auto driver = Driver::load();
    ZLANE_TRY(driver);
    if (!context) ZLANE_TRY(driver->check(driver->cuCtxGetCurrent(&context), "finding the current context"));
    if (!context) {
        return Status(Code::invalid_argument,
                      "no CUDA context is current in this thread: call cudaSetDevice first");
    }
    const ContextScope scope(*driver, context);
    if (!scope.entered()) return Status(Code::invalid_argument, "the CUDA context cannot be made current");
    CUdevice device = 0;
    ZLANE_TRY(driver->check(driver->cuCtxGetDevice(&device), "finding the context's GPU"));
    const auto info = describe(*driver, static_cast<unsigned>(device), device);
    ZLANE_TRY(info);
    if (!info->problem.empty()) {
        return Status(Code::device_unavailable, "cannot use " + info->name + ": " + info->problem);
    }
    return detail::Access::make_device(std::make_shared<CudaBackend>(*driver, *info, device, context, false));
}
ZLANE_CATCH
