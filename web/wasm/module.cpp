// Opening the devices, messages, and memory for the script's bytes.
#include "module.hpp"

#include <cstdlib>

namespace zlane::web {
namespace {

std::string last_message;

}  // namespace

Devices& devices() {
    static Devices opened;
    return opened;
}

Code report(const Status& status) {
    last_message = status.message();
    return status.code();
}

extern "C" {

const char* ZLANE_EXPORT(failure_message)() { return last_message.c_str(); }
const char* ZLANE_EXPORT(code_name)(Code code) { return name_of(code); }

void* ZLANE_EXPORT(take_memory)(std::size_t bytes) { return std::malloc(std::max<std::size_t>(bytes, 1)); }
void ZLANE_EXPORT(give_back_memory)(void* memory) { std::free(memory); }

/// `cpu` opens in any case. A failure says why the GPU does not decode.
Code ZLANE_EXPORT(open_devices)() {
    devices().decoder = *Device::open("cpu");
    const auto gpu = Device::open("webgpu:0");
    ZLANE_WEB_TRY(gpu);
    devices().gpu = *gpu;
    if (!gpu->info().operations.decode) return report({Code::device_unavailable, gpu->info().limitation});
    devices().decoder = *gpu;
    return Code::ok;
}

void ZLANE_EXPORT(close_devices)() { devices() = {}; }

const char* ZLANE_EXPORT(decoder_name)() { return devices().decoder->info().name.c_str(); }
std::uint32_t ZLANE_EXPORT(wave_size)() { return devices().decoder->info().wave_size; }
}

}  // namespace zlane::web
