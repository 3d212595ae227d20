// The caller's device, buffers and command lists, for zlane/d3d12.hpp.
#include "backends/d3d12/encoder.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "zlane/d3d12.hpp"

namespace zlane::d3d12 {
namespace {

using detail::d3d12::D3d12Backend;
using detail::d3d12::QueueKind;
using detail::d3d12::retain;

Status invalid(const std::string& message) { return {Code::invalid_argument, message}; }

Result<D3d12Backend*> backend_for(const Device& device, const void* handle, const std::string& name) {
    if (device.info().kind != DeviceKind::d3d12)
        return invalid(device.info().id + " is not a Direct3D 12 device");
    if (!handle) return invalid("the " + name + " is null");
    return &static_cast<D3d12Backend&>(detail::Access::backend(device));
}

}  // namespace

Result<Device> adopt(ID3D12Device* device) try {
    if (!device) return invalid("the ID3D12Device is null");
    auto backend = D3d12Backend::create_on(detail::d3d12::adapter_of(*device), retain(device), "d3d12");
    ZLANE_TRY(backend);
    return detail::Access::make_device(std::move(*backend));
}
ZLANE_CATCH

Result<Buffer> wrap(const Device& device, ID3D12Resource* buffer, std::uint64_t offset,
                    std::uint64_t size) try {
    const auto backend = backend_for(device, buffer, "ID3D12Resource");
    ZLANE_TRY(backend);
    const D3D12_RESOURCE_DESC shape = buffer->GetDesc();
    if (shape.Dimension != D3D12_RESOURCE_DIMENSION_BUFFER) return invalid("the resource is not a buffer");
    if ((shape.Flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS) == 0)
        return invalid("the buffer lacks D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS");
    if (offset % 16 != 0 || offset > shape.Width) {
        return invalid("the offset " + std::to_string(offset) +
                       " is not a multiple of 16 within the buffer's " + std::to_string(shape.Width) +
                       " bytes");
    }
    size = std::min<std::uint64_t>(size, shape.Width - offset) / 4 * 4;
    if (size > device.info().max_buffer_bytes) {
        return invalid("the range has " + std::to_string(size) + " bytes, and one view reaches " +
                       std::to_string(device.info().max_buffer_bytes) + ": wrap it in parts");
    }
    if (size == 0) return Buffer();
    auto entry = (*backend)->views->enter(retain(buffer), offset, size);
    ZLANE_TRY(entry);
    return detail::Access::make_buffer(std::move(*entry));
}
ZLANE_CATCH

Result<Commands> timed_commands(const Device& device, ID3D12GraphicsCommandList* list, Timing timing) try {
    const auto backend = backend_for(device, list, "ID3D12GraphicsCommandList");
    ZLANE_TRY(backend);
    const D3D12_COMMAND_LIST_TYPE type = list->GetType();
    if (type != D3D12_COMMAND_LIST_TYPE_DIRECT && type != D3D12_COMMAND_LIST_TYPE_COMPUTE)
        return invalid("the list is neither a direct nor a compute list");
    const QueueKind kind =
        type == D3D12_COMMAND_LIST_TYPE_DIRECT ? QueueKind::callers_direct : QueueKind::callers_compute;
    return detail::Access::borrow(device, std::make_unique<detail::d3d12::Encoder>(**backend, *list, kind),
                                  timing);
}
ZLANE_CATCH

}  // namespace zlane::d3d12
