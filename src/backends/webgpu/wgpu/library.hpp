// Finding wgpu-native at run time, and its functions.
#pragma once

#include <wgpu.h>

#include <functional>
#include <memory>
#include <string>

#include "zlane/status.hpp"

// clang-format off
#define ZLANE_WGPU_FUNCTIONS(X)                                                                              \
    X(wgpuCreateInstance) X(wgpuInstanceEnumerateAdapters) X(wgpuInstanceRelease)                            \
    X(wgpuAdapterGetInfo) X(wgpuAdapterInfoFreeMembers) X(wgpuAdapterGetLimits) X(wgpuAdapterHasFeature)     \
    X(wgpuAdapterRequestDevice) X(wgpuAdapterRelease)                                                        \
    X(wgpuDeviceAddRef) X(wgpuDeviceRelease) X(wgpuDeviceGetLimits) X(wgpuDeviceHasFeature)                  \
    X(wgpuDeviceGetQueue) X(wgpuDevicePoll) X(wgpuDevicePushErrorScope) X(wgpuDevicePopErrorScope)           \
    X(wgpuQueueWriteBuffer) X(wgpuQueueSubmitForIndex) X(wgpuQueueGetTimestampPeriod) X(wgpuQueueRelease)    \
    X(wgpuDeviceCreateBuffer) X(wgpuBufferAddRef) X(wgpuBufferRelease) X(wgpuBufferGetSize)                  \
    X(wgpuBufferGetUsage) X(wgpuBufferMapAsync) X(wgpuBufferGetConstMappedRange) X(wgpuBufferUnmap)          \
    X(wgpuDeviceCreateShaderModuleTrusted) X(wgpuShaderModuleRelease)                                        \
    X(wgpuDeviceCreateBindGroupLayout) X(wgpuBindGroupLayoutRelease)                                         \
    X(wgpuDeviceCreatePipelineLayout) X(wgpuPipelineLayoutRelease)                                           \
    X(wgpuDeviceCreateComputePipeline) X(wgpuComputePipelineGetBindGroupLayout)                              \
    X(wgpuComputePipelineRelease)                                                                            \
    X(wgpuDeviceCreateBindGroup) X(wgpuBindGroupRelease) X(wgpuDeviceCreateQuerySet) X(wgpuQuerySetRelease)  \
    X(wgpuDeviceCreateCommandEncoder) X(wgpuCommandEncoderCopyBufferToBuffer) X(wgpuCommandEncoderFinish)    \
    X(wgpuCommandEncoderResolveQuerySet) X(wgpuCommandEncoderRelease) X(wgpuCommandBufferRelease)            \
    X(wgpuCommandEncoderBeginComputePass) X(wgpuComputePassEncoderSetPipeline)                               \
    X(wgpuComputePassEncoderSetBindGroup) X(wgpuComputePassEncoderDispatchWorkgroups)                        \
    X(wgpuComputePassEncoderEnd) X(wgpuComputePassEncoderRelease)
// clang-format on

namespace zlane::detail::webgpu {

struct Library {
    /// The first that suits, of ZLANE_WEBGPU_LIBRARY or else the system's and those that were added.
    static Result<Library> open();
    static void add(const std::string& path);

    /// From the caller's own copy. `name` is for messages.
    static Result<Library> load(const std::string& name, const std::function<void*(const char*)>& find);

#define ZLANE_DECLARE(function) \
    decltype(&::function) function = nullptr;  // NOLINT(bugprone-macro-parentheses)
    ZLANE_WGPU_FUNCTIONS(ZLANE_DECLARE)
#undef ZLANE_DECLARE
};

/// Takes over a reference to one of wgpu's objects.
template <class Impl>
std::shared_ptr<Impl> own(Impl* handle, void (*release)(Impl*)) {
    if (!handle) return nullptr;
    return {handle, release};
}

inline std::string string_of(WGPUStringView text) {
    if (!text.data) return {};
    return text.length == WGPU_STRLEN ? std::string(text.data) : std::string(text.data, text.length);
}

}  // namespace zlane::detail::webgpu
