// d3d12.dll and dxgi.dll for Linux, made of vkd3d, so that the backend runs here just as it ships.
// Its one adapter is the first Vulkan device.
#define NOMINMAX
#include <dxgi.h>
#include <vkd3d_utils.h>
#undef D3D12CreateDevice

namespace {

/// There is one of each, which is never destroyed.
template <class Interface>
struct Permanent : Interface {
    HRESULT STDMETHODCALLTYPE QueryInterface(REFIID /*id*/, void** /*object*/) final { return E_NOINTERFACE; }
    ULONG STDMETHODCALLTYPE AddRef() final { return 1; }
    ULONG STDMETHODCALLTYPE Release() final { return 1; }
};

struct Adapter final : Permanent<IDXGIAdapter1> {
    HRESULT CheckInterfaceSupport(REFGUID /*name*/, LARGE_INTEGER* version) override {
        version->QuadPart = 2LL << 48 | 1LL << 32;
        return S_OK;
    }
    HRESULT GetDesc1(DXGI_ADAPTER_DESC1* description) override {
        *description = {L"vkd3d", 0, 0, 0, {}, DXGI_ADAPTER_FLAG_SOFTWARE};
        return S_OK;
    }
} adapter;

struct Factory final : Permanent<IDXGIFactory1> {
    HRESULT EnumAdapters1(UINT index, IDXGIAdapter1** found) override {
        *found = &adapter;
        return index == 0 ? S_OK : DXGI_ERROR_NOT_FOUND;
    }
} factory;

}  // namespace

extern "C" {

HRESULT CreateDXGIFactory1(REFIID /*id*/, void** made) {
    *made = static_cast<IDXGIFactory1*>(&factory);
    return S_OK;
}

HRESULT WINAPI D3D12CreateDevice(IUnknown* /*adapter*/, D3D_FEATURE_LEVEL level, REFIID id, void** device) {
    return D3D12CreateDeviceVKD3D(nullptr, level, id, device, VKD3D_API_VERSION_1_2);
}
}
