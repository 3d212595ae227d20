// zlane/c/embedding.h, but for Vulkan.
#include "capi/boundary.hpp"
#include "zlane/cuda.hpp"
#include "zlane/d3d12.hpp"
#include "zlane/webgpu.hpp"

using namespace zlane;
using namespace zlane::capi;

struct zlane_cuda_mark {
    std::function<Status()> value;
};

zlane_code zlane_cuda_adopt(struct CUctx_st* context, zlane_device** device) {
    return guarded([&] {
        auto& device_out = ZLANE_CLEARED(device);
        device_out = new zlane_device{must(zlane::cuda::adopt(context))};
    });
}

zlane_code zlane_cuda_commands(const zlane_device* device, struct CUstream_st* stream, uint32_t timing,
                               zlane_commands** commands) {
    return guarded([&] {
        auto& commands_out = ZLANE_CLEARED(commands);
        commands_out = new zlane_commands{must(
            zlane::cuda::timed_commands(ZLANE_VALUE(device), stream, ZLANE_CHOICE(timing, Timing::stages)))};
    });
}

zlane_code zlane_cuda_mark_create(const zlane_device* device, struct CUstream_st* stream,
                                  zlane_cuda_mark** mark) {
    return guarded([&] {
        auto& mark_out = ZLANE_CLEARED(mark);
        mark_out = new zlane_cuda_mark{must(zlane::cuda::mark(ZLANE_VALUE(device), stream))};
    });
}

zlane_code zlane_cuda_mark_wait(void* mark) {
    return guarded([&] { must(pointee(static_cast<const zlane_cuda_mark*>(mark), "mark").value()); });
}

void zlane_cuda_mark_destroy(zlane_cuda_mark* mark) { delete mark; }

zlane_code zlane_d3d12_adopt(struct ID3D12Device* d3d12_device, zlane_device** device) {
    return guarded([&] {
        auto& device_out = ZLANE_CLEARED(device);
        device_out = new zlane_device{must(zlane::d3d12::adopt(d3d12_device))};
    });
}

zlane_code zlane_d3d12_wrap(const zlane_device* device, struct ID3D12Resource* resource, uint64_t offset,
                            uint64_t size, zlane_buffer** buffer) {
    return guarded([&] {
        auto& buffer_out = ZLANE_CLEARED(buffer);
        buffer_out = new zlane_buffer{must(zlane::d3d12::wrap(ZLANE_VALUE(device), resource, offset, size))};
    });
}

zlane_code zlane_d3d12_commands(const zlane_device* device, struct ID3D12GraphicsCommandList* list,
                                uint32_t timing, zlane_commands** commands) {
    return guarded([&] {
        auto& commands_out = ZLANE_CLEARED(commands);
        commands_out = new zlane_commands{must(
            zlane::d3d12::timed_commands(ZLANE_VALUE(device), list, ZLANE_CHOICE(timing, Timing::stages)))};
    });
}

zlane_code zlane_webgpu_add_library(const char* path) {
    return guarded([&] { must(zlane::webgpu::add_library(&ZLANE_GIVEN(path))); });
}

zlane_code zlane_webgpu_adopt(struct WGPUAdapterImpl* adapter, struct WGPUDeviceImpl* webgpu_device,
                              const zlane_webgpu_options* options, zlane_device** device) {
    return guarded([&] {
        auto& device_out = ZLANE_CLEARED(device);
        device_out = new zlane_device{
            must(zlane::webgpu::adopt(adapter, webgpu_device, {ZLANE_GIVEN(options).find_function}))};
    });
}

zlane_code zlane_webgpu_wrap(const zlane_device* device, struct WGPUBufferImpl* webgpu_buffer,
                             zlane_buffer** buffer) {
    return guarded([&] {
        auto& buffer_out = ZLANE_CLEARED(buffer);
        buffer_out = new zlane_buffer{must(zlane::webgpu::wrap(ZLANE_VALUE(device), webgpu_buffer))};
    });
}

zlane_code zlane_webgpu_commands(const zlane_device* device, struct WGPUCommandEncoderImpl* encoder,
                                 uint32_t timing, zlane_commands** commands) {
    return guarded([&] {
        auto& commands_out = ZLANE_CLEARED(commands);
        commands_out = new zlane_commands{must(zlane::webgpu::timed_commands(
            ZLANE_VALUE(device), encoder, ZLANE_CHOICE(timing, Timing::stages)))};
    });
}
