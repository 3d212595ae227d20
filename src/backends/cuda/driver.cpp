#include "backends/cuda/driver.hpp"

#include "backends/shared_library.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::cuda {
namespace {

#if defined(_WIN32)
constexpr const char* library_name = "nvcuda.dll";
#else
constexpr const char* library_name = "libcuda.so.1";
#endif

Code code_of(CUresult result) {
    switch (result) {
        case CUDA_ERROR_OUT_OF_MEMORY: return Code::out_of_memory;
        case CUDA_ERROR_NO_DEVICE:
        case CUDA_ERROR_STUB_LIBRARY:
        case CUDA_ERROR_DEVICE_UNAVAILABLE:
        case CUDA_ERROR_NO_BINARY_FOR_GPU: return Code::device_unavailable;
        case CUDA_ERROR_ILLEGAL_ADDRESS:
        case CUDA_ERROR_MISALIGNED_ADDRESS:
        case CUDA_ERROR_LAUNCH_TIMEOUT:
        case CUDA_ERROR_LAUNCH_FAILED:
        case CUDA_ERROR_ECC_UNCORRECTABLE: return Code::device_lost;
        default: return Code::device_error;
    }
}

}  // namespace

Result<Driver> Driver::load() {
    const auto library = SharedLibrary::open(library_name);
    if (!library) {
        return Status(Code::device_unavailable, "no NVIDIA driver (" + library.status().message() + ")");
    }
    Driver driver;
    bool complete = true;
#define ZLANE_QUOTE(name) #name
#define ZLANE_FIND(name) complete = library->find(ZLANE_QUOTE(name), driver.name) && complete;
    ZLANE_CUDA_FUNCTIONS(ZLANE_FIND)
#undef ZLANE_FIND
#undef ZLANE_QUOTE
    library->find("cuCtxRecordEvent", driver.record_context);
    library->find("cuGraphAddDependencies_v2", driver.add_edges);
    int version = 0;
    if (complete) ZLANE_TRY(driver.check(driver.cuDriverGetVersion(&version), "starting CUDA"));
    if (version / 1000 < CUDA_VERSION / 1000) {
        return Status(Code::device_unavailable,
                      "the NVIDIA driver is too old for this build, which used CUDA " +
                          std::to_string(CUDA_VERSION / 1000) + "." +
                          std::to_string(CUDA_VERSION % 1000 / 10));
    }
    ZLANE_TRY(driver.check(driver.cuInit(0), "starting CUDA"));
    return driver;
}

Status Driver::check(CUresult result, const char* doing) const {
    if (result == CUDA_SUCCESS) return {};
    const char* text = nullptr;
    cuGetErrorString(result, &text);
    return {code_of(result), std::string(doing) + " failed: " +
                                 (text ? std::string(text) : "CUDA error " + std::to_string(result))};
}

}  // namespace zlane::detail::cuda
