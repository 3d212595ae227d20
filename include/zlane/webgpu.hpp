// Inside a WebGPU program: its device, its buffers and its command encoders, through wgpu-native 29.
#pragma once

#include <string>

#include "zlane/commands.hpp"

// As in webgpu.h, which may be included before this or after it.
using WGPUAdapter = struct WGPUAdapterImpl*;
using WGPUBuffer = struct WGPUBufferImpl*;
using WGPUCommandEncoder = struct WGPUCommandEncoderImpl*;
using WGPUDevice = struct WGPUDeviceImpl*;

namespace zlane::webgpu {

/// Names a copy of wgpu-native to try if ZLANE_WEBGPU_LIBRARY is not set, and the system has none that suits.
ZLANE_API Status add_library(const std::string& path);

struct AdoptOptions {
    /// Gives the address of a function such as "wgpuDeviceCreateBuffer", or null. Set it unless the device
    /// comes from the shared library that `Device::open("webgpu")` would use.
    void* (*find_function)(const char* name) = nullptr;
};

/// A device on the caller's, to which it keeps a reference. To decode, sort and compact, that must have
/// WGPUNativeFeature_Subgroup and a `maxComputeWorkgroupStorageSize` of 32 KiB; `Device::info` says what it
/// can run. WGPUNativeFeature_SubgroupBarrier is used if it is there, and so is a timestamp query.
///
/// It submits a few small dispatches that test the driver, and waits for them.
///
/// wgpu-native has one stack of error scopes for all threads, and zlane has scopes on it while it builds a
/// pipeline. An error that another of your threads causes in that time may not be reported to you.
ZLANE_API Result<Device> adopt(WGPUAdapter adapter, WGPUDevice device, const AdoptOptions& options = {});

/// Gives addresses to one of the caller's buffers, for as long as the result lives, and keeps a reference to
/// it. It must have WGPUBufferUsage_Storage, and less than 4 GiB. Bytes after its last multiple of 4 are left
/// out.
ZLANE_API Result<Buffer> wrap(const Device& device, WGPUBuffer buffer);

/// The buffer in which a range lies, at `range.offset`. zlane's own have storage, copy, vertex, index and
/// indirect usage.
inline WGPUBuffer buffer_of(Span range) {
    return reinterpret_cast<WGPUBuffer>(static_cast<std::uintptr_t>(range.buffer));
}

/// Commands that go into the caller's encoder, which has no pass open. Making them is cheap. `submit`, `wait`
/// and `run` fail: those are the caller's business.
///
/// Each operation is a compute pass, which WebGPU orders against all else. Recording never submits or waits.
/// It does create a small uniform buffer for the operation, and writes that through the device's queue.
///
/// Call `prepare` or `prepare_decode` first: an operation that has not been prepared fails, and records
/// nothing. Those build pipelines for up to six buffers at a time, so an operation on more builds others as
/// it is recorded, and so does the first `copy` that is not aligned to 4 bytes. `Memory::host` cannot be used
/// here, though an `AssetLoader` can.
inline Result<Commands> commands(const Device& device, WGPUCommandEncoder encoder);

/// The same with a timing, which needs the timestamp query feature, and allows 4,096 timestamps. Asking for
/// the times submits their readback, and waits for it.
ZLANE_API Result<Commands> timed_commands(const Device& device, WGPUCommandEncoder encoder, Timing timing);

inline Result<Commands> commands(const Device& device, WGPUCommandEncoder encoder) {
    return timed_commands(device, encoder, Timing::none);
}

}  // namespace zlane::webgpu
