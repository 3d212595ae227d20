// The `webgpu` device and zlane/webgpu.hpp, in a build without wgpu-native's headers.
#include "backends/backends.hpp"
#include "runtime/try.hpp"
#include "zlane/webgpu.hpp"

namespace zlane {

Result<std::vector<DeviceInfo>> detail::list_webgpu() { return not_built(); }
Result<std::vector<DeviceInfo>> detail::list_probed_webgpu() { return not_built(); }
Result<std::shared_ptr<detail::Backend>> detail::open_webgpu(unsigned /*index*/) { return not_built(); }

Status webgpu::add_library(const std::string& /*path*/) { return {}; }

Result<Device> webgpu::adopt(WGPUAdapter /*adapter*/, WGPUDevice /*device*/,
                             const AdoptOptions& /*options*/) try {
    return detail::not_built();
}
ZLANE_CATCH

Result<Buffer> webgpu::wrap(const Device& /*device*/, WGPUBuffer /*buffer*/) try {
    return detail::not_built();
}
ZLANE_CATCH

Result<Commands> webgpu::timed_commands(const Device& /*device*/, WGPUCommandEncoder /*encoder*/,
                                        Timing /*timing*/) try {
    return detail::not_built();
}
ZLANE_CATCH

}  // namespace zlane
