// The caller's buffers and encoders, for zlane/webgpu.hpp. Adopting a device is each driver's own.
#include "backends/webgpu/backend.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "zlane/webgpu.hpp"

namespace zlane::webgpu {
namespace {

Result<detail::webgpu::WebGpuBackend*> backend_for(const Device& device, const void* handle,
                                                   const char* name) {
    if (device.info().kind != DeviceKind::webgpu)
        return Status(Code::invalid_argument, device.info().id + " is not a WebGPU device");
    if (!handle) return Status(Code::invalid_argument, std::string("the ") + name + " is null");
    return &static_cast<detail::webgpu::WebGpuBackend&>(detail::Access::backend(device));
}

}  // namespace

Result<Buffer> wrap(const Device& device, WGPUBuffer buffer) try {
    const auto backend = backend_for(device, buffer, "WGPUBuffer");
    ZLANE_TRY(backend);
    return (*backend)->wrap(buffer);
}
ZLANE_CATCH

Result<Commands> timed_commands(const Device& device, WGPUCommandEncoder encoder, Timing timing) try {
    const auto backend = backend_for(device, encoder, "WGPUCommandEncoder");
    ZLANE_TRY(backend);
    return detail::Access::borrow(device, (*backend)->borrow(encoder), timing);
}
ZLANE_CATCH

}  // namespace zlane::webgpu
