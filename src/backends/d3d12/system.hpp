// d3d12.dll and dxgi.dll, which are opened at run time, and the adapters that they know.
#pragma once

#include <vector>

#include "backends/d3d12/api.hpp"

namespace zlane::detail::d3d12 {

struct Adapter {
    Com<IUnknown> handle{};
    LUID luid{};
    std::string name{};
    std::string driver{};
    std::uint32_t vendor_id = 0;
    std::uint64_t memory_bytes = 0;
    bool software = false;
};

/// Those with the most memory of their own come first. DXGI starts with the one that drives the display.
Result<std::vector<Adapter>> list_adapters();

/// If DXGI does not know it, one of no vendor.
Adapter adapter_of(ID3D12Device& device);

Result<Com<ID3D12Device>> create_device(const Adapter& adapter);
Result<Com<ID3D12RootSignature>> create_root_signature(ID3D12Device& device,
                                                       const D3D12_ROOT_SIGNATURE_DESC& shape);

}  // namespace zlane::detail::d3d12
