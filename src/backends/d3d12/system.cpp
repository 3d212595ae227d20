#include "backends/d3d12/system.hpp"

#include <dxgi.h>

#include <algorithm>
#include <filesystem>

#include "backends/shared_library.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::d3d12 {
namespace {

template <class Function>
Status find_in(const char* file, const char* name, Function& function) {
    const auto library = SharedLibrary::open(file);
    ZLANE_TRY(library);
    if (library->find(name, function)) return {};
    return {Code::device_unavailable, std::string(file) + " has no " + name};
}

/// As Windows shows it: four numbers of 16 bits.
std::string driver_version(IDXGIAdapter1& adapter) {
    LARGE_INTEGER version{};
    if (FAILED(adapter.CheckInterfaceSupport(__uuidof(IDXGIDevice), &version))) return {};
    std::string text;
    for (const int shift : {48, 32, 16, 0})
        text += std::to_string(version.QuadPart >> shift & 0xFFFF) + (shift != 0 ? "." : "");
    return text;
}

Result<Adapter> describe(Com<IDXGIAdapter1> adapter) {
    DXGI_ADAPTER_DESC1 description{};
    ZLANE_TRY(check(adapter->GetDesc1(&description), "describing an adapter"));
    const std::u8string name = std::filesystem::path(&description.Description[0]).u8string();
    const std::string driver = driver_version(*adapter);
    // On a machine with no display driver, WARP stands in for one, and lacks the flag.
    const bool is_warp = description.VendorId == 0x1414 && description.DeviceId == 0x8C;
    return Adapter{.handle = std::move(adapter),
                   .luid = description.AdapterLuid,
                   .name = {name.begin(), name.end()},
                   .driver = driver,
                   .vendor_id = description.VendorId,
                   .memory_bytes = description.DedicatedVideoMemory,
                   .software = is_warp || (description.Flags & DXGI_ADAPTER_FLAG_SOFTWARE) != 0};
}

}  // namespace

Result<std::vector<Adapter>> list_adapters() {
    decltype(&CreateDXGIFactory1) create_factory = nullptr;
    ZLANE_TRY(find_in("dxgi.dll", "CreateDXGIFactory1", create_factory));
    Com<IDXGIFactory1> factory;
    ZLANE_TRY(create(factory, "CreateDXGIFactory1", create_factory));
    std::vector<Adapter> adapters;
    for (IDXGIAdapter1* next = nullptr; SUCCEEDED(factory->EnumAdapters1(UINT(adapters.size()), &next));) {
        auto adapter = describe(Com<IDXGIAdapter1>(next));
        ZLANE_TRY(adapter);
        adapters.push_back(std::move(*adapter));
    }
    if (adapters.empty()) return Status(Code::device_unavailable, "DXGI knows no adapter");
    std::ranges::stable_sort(adapters, std::greater(), &Adapter::memory_bytes);
    return adapters;
}

Adapter adapter_of(ID3D12Device& device) {
    const LUID luid = device.GetAdapterLuid();
    if (auto adapters = list_adapters()) {
        for (Adapter& adapter : *adapters) {
            if (adapter.luid.LowPart == luid.LowPart && adapter.luid.HighPart == luid.HighPart)
                return std::move(adapter);
        }
    }
    return {.name = "an adopted device"};
}

Result<Com<ID3D12Device>> create_device(const Adapter& adapter) {
    PFN_D3D12_CREATE_DEVICE create_on = nullptr;
    ZLANE_TRY(find_in("d3d12.dll", "D3D12CreateDevice", create_on));
    Com<ID3D12Device> device;
    ZLANE_TRY(create(device, "D3D12CreateDevice", [&](REFIID id, void** made) {
        return create_on(adapter.handle.get(), D3D_FEATURE_LEVEL_11_0, id, made);
    }));
    return device;
}

Result<Com<ID3D12RootSignature>> create_root_signature(ID3D12Device& device,
                                                       const D3D12_ROOT_SIGNATURE_DESC& shape) {
    decltype(&D3D12SerializeRootSignature) serialize = nullptr;
    ZLANE_TRY(find_in("d3d12.dll", "D3D12SerializeRootSignature", serialize));
    ID3DBlob* serialized = nullptr;
    ZLANE_TRY(check(serialize(&shape, D3D_ROOT_SIGNATURE_VERSION_1, &serialized, nullptr),
                    "D3D12SerializeRootSignature"));
    const Com<ID3DBlob> bytes(serialized);
    Com<ID3D12RootSignature> signature;
    ZLANE_TRY(create(signature, "CreateRootSignature", [&](REFIID id, void** made) {
        return device.CreateRootSignature(0, bytes->GetBufferPointer(), bytes->GetBufferSize(), id, made);
    }));
    return signature;
}

}  // namespace zlane::detail::d3d12
