// zlane/d3d12.hpp in a build without that backend.
#include "backends/backends.hpp"
#include "runtime/try.hpp"
#include "zlane/d3d12.hpp"

namespace zlane::detail {

Result<std::vector<DeviceInfo>> list_d3d12() { return not_built(); }
Result<std::vector<DeviceInfo>> list_probed_d3d12() { return not_built(); }
Result<std::shared_ptr<Backend>> open_d3d12(unsigned /*index*/) { return not_built(); }

}  // namespace zlane::detail

namespace zlane::d3d12 {

Result<Device> adopt(ID3D12Device* /*device*/) try { return detail::not_built(); }
ZLANE_CATCH

Result<Buffer> wrap(const Device& /*device*/, ID3D12Resource* /*buffer*/, std::uint64_t /*offset*/,
                    std::uint64_t /*size*/) try {
    return detail::not_built();
}
ZLANE_CATCH

Result<Commands> timed_commands(const Device& /*device*/, ID3D12GraphicsCommandList* /*list*/,
                                Timing /*timing*/) try {
    return detail::not_built();
}
ZLANE_CATCH

}  // namespace zlane::d3d12
