// <d3d12.h> on Linux: vkd3d's, and what that lacks of Windows's.
#pragma once

#define WIDL_EXPLICIT_AGGREGATE_RETURNS
#define typeof __typeof__
#include <vkd3d_windows.h>
// That one first.
#include <vkd3d_d3d12.h>

#define DXGI_ERROR_DEVICE_HUNG _HRESULT_TYPEDEF_(0x887A0006)
#define DXGI_ERROR_DEVICE_RESET _HRESULT_TYPEDEF_(0x887A0007)
#define DXGI_ERROR_DRIVER_INTERNAL_ERROR _HRESULT_TYPEDEF_(0x887A0020)

// The linter reads Debian 12's headers, which are older still.
#ifndef DXGI_ERROR_UNSUPPORTED
#define DXGI_ERROR_UNSUPPORTED _HRESULT_TYPEDEF_(0x887A0004)
#endif
