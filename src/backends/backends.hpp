// How each backend lists and opens its devices.
#pragma once

#include <memory>
#include <vector>

#include "runtime/backend.hpp"

namespace zlane::detail {

DeviceInfo describe_cpu(const DeviceOptions& options);
std::shared_ptr<Backend> open_cpu(const DeviceOptions& options);

inline Status not_built() {
    return {Code::device_unavailable, "this build of zlane was made without that API's toolchain"};
}

// A list has one entry for each index, or is the reason why the API has no device.
Result<std::vector<DeviceInfo>> list_cuda();
Result<std::shared_ptr<Backend>> open_cuda(unsigned index);
/// Whether the build has no machine code for this GPU, so that only opening it shows if it works.
bool cuda_needs_a_trial(unsigned index);

Result<std::vector<DeviceInfo>> list_vulkan();
/// The same, with the findings of the probes on those devices that need any.
Result<std::vector<DeviceInfo>> list_probed_vulkan();
Result<std::shared_ptr<Backend>> open_vulkan(unsigned index);

Result<std::vector<DeviceInfo>> list_webgpu();
/// The same, after opening each: only a kernel can tell a wave's size.
Result<std::vector<DeviceInfo>> list_probed_webgpu();
Result<std::shared_ptr<Backend>> open_webgpu(unsigned index);

Result<std::vector<DeviceInfo>> list_d3d12();
/// The same, after opening each: DXGI does not tell what an adapter can run.
Result<std::vector<DeviceInfo>> list_probed_d3d12();
Result<std::shared_ptr<Backend>> open_d3d12(unsigned index);

}  // namespace zlane::detail
