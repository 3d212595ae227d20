// The backend's calls, on wgpu-native.
#pragma once

#include <array>
#include <mutex>

#include "backends/webgpu/shaders.hpp"
#include "backends/webgpu/wgpu/library.hpp"

namespace zlane::detail::webgpu {

/// What is known of a device, given its limits. Its features are left out.
Description describe_adapter(const Library& api, WGPUAdapter adapter, const WGPULimits& limits);

class WgpuDriver final : public Driver {
public:
    WgpuDriver(const Library& library, WGPUAdapter adapter, std::shared_ptr<WGPUDeviceImpl> device);

    Result<Object> create_buffer(std::uint64_t bytes, Usage usage) override;
    Result<slots::NumberedBuffer> retain(void* buffer) override;
    Status write(void* buffer, std::uint64_t offset, Bytes from) override;
    Status read(void* buffer, WritableBytes to) override;
    Result<Object> create_pipeline(const char* name, const std::string& wgsl, std::size_t slots,
                                   bool may_wait) override;
    Result<Object> create_bind_group(std::span<const BufferRange> bindings) override;
    Result<Object> create_encoder() override;
    Status compute_pass(void* encoder, std::span<const Dispatch> dispatches) override;
    Status copy(void* encoder, BufferRange to, BufferRange from) override;
    Result<std::uint64_t> submit(void* encoder) override;
    Status wait(std::uint64_t ticket) override;
    Result<Object> create_queries(std::uint32_t count) override;
    Status timestamp(void* encoder, void* queries, std::uint32_t index) override;
    Status resolve(void* encoder, void* queries, BufferRange to) override;

private:
    template <class Calls>
    Status checked(const std::string& doing, const Calls& calls);
    template <class Calls>
    Status unlocked(const Calls& calls);
    template <class Create>
    Result<Object> created(const std::string& doing, const Create& create);
    WGPUBindGroupLayout layout_for(std::size_t slots);

    const Library api_;
    const std::shared_ptr<WGPUDeviceImpl> device_;
    const std::shared_ptr<WGPUQueueImpl> queue_;
    /// A device has one stack of error scopes for all threads. This guards that, and the members below.
    std::mutex mutex_;
    unsigned unlocked_callers_ = 0;
    std::array<std::shared_ptr<WGPUBindGroupLayoutImpl>, most_slots + 1> layouts_;
};

}  // namespace zlane::detail::webgpu
