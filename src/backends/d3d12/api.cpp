#include "backends/d3d12/api.hpp"

#include <array>
#include <cstdio>

namespace zlane::detail::d3d12 {

Status check(HRESULT result, const char* what) {
    if (SUCCEEDED(result)) return {};
    const auto failure = [&](Code code, const char* cause) {
        std::array<char, 16> number{};
        std::snprintf(number.data(), number.size(), " (0x%08X)", static_cast<unsigned>(result));
        return Status(code, std::string(what) + ": " + cause + number.data());
    };
    switch (result) {
        case E_OUTOFMEMORY: return failure(Code::out_of_memory, "out of memory");
        case DXGI_ERROR_DEVICE_HUNG:
            return failure(Code::device_lost, "the device took too long, and was removed");
        case DXGI_ERROR_DEVICE_REMOVED:
        case DXGI_ERROR_DEVICE_RESET:
        case DXGI_ERROR_DRIVER_INTERNAL_ERROR: return failure(Code::device_lost, "the device was removed");
        case DXGI_ERROR_UNSUPPORTED:
            return failure(Code::device_unavailable, "the driver does not support it");
        default: return failure(Code::device_error, "it failed");
    }
}

}  // namespace zlane::detail::d3d12
