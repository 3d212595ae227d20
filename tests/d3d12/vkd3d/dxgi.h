// <dxgi.h> on Linux, where vkd3d has none: as much as zlane calls, for runtime.cpp to answer.
#pragma once

#include <d3d12.h>

struct LARGE_INTEGER {
    long long QuadPart;
};

struct DXGI_ADAPTER_DESC1 {
    WCHAR Description[128];
    UINT VendorId;
    UINT DeviceId;
    SIZE_T DedicatedVideoMemory;
    LUID AdapterLuid;
    UINT Flags;
};
constexpr UINT DXGI_ADAPTER_FLAG_SOFTWARE = 2;

struct IDXGIDevice;
struct IDXGIAdapter1 : IUnknown {
    virtual HRESULT CheckInterfaceSupport(REFGUID name, LARGE_INTEGER* version) = 0;
    virtual HRESULT GetDesc1(DXGI_ADAPTER_DESC1* description) = 0;
};
struct IDXGIFactory1 : IUnknown {
    virtual HRESULT EnumAdapters1(UINT index, IDXGIAdapter1** adapter) = 0;
};
__CRT_UUID_DECL(IDXGIDevice, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
__CRT_UUID_DECL(IDXGIFactory1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)

extern "C" HRESULT CreateDXGIFactory1(REFIID id, void** made);
