// A program with a WebGPU device of its own, which it gives to zlane.
#pragma once

#include <functional>

#include "backends/webgpu/wgpu/library.hpp"
#include "zlane/webgpu.hpp"
#include "zlane/zlane.h"

namespace zlane::test {

class WebGpuProgram {
public:
    /// On the first adapter, with its limits as `change` leaves them.
    explicit WebGpuProgram(const std::function<void(WGPULimits&)>& change = {}, bool subgroups = true);

    /// zlane reaches wgpu through a spy, which counts these.
    struct Calls {
        int submissions = 0;
        int waits = 0;
        int pipelines = 0;
    };
    static Calls calls;

    /// If set, the spy calls this first, on the thread that builds a pipeline.
    static inline std::function<void(WGPUComputePipelineDescriptor&)> before_build;

    [[nodiscard]] Device adopt() const;
    [[nodiscard]] zlane_device* adopt_through_c() const;

    [[nodiscard]] std::shared_ptr<WGPUBufferImpl> create_buffer(std::uint64_t bytes,
                                                                WGPUBufferUsage usage) const;

    /// Submits an encoder of the program's once `record` has used it. wgpu ends the process if it is not
    /// valid.
    void submit(const std::function<void(WGPUCommandEncoder)>& record) const;

    /// What naga finds wrong with a shader; empty if nothing.
    [[nodiscard]] std::string fault_in(const std::string& wgsl) const;

private:
    detail::webgpu::Library api_;
    std::shared_ptr<WGPUAdapterImpl> adapter_;
    std::shared_ptr<WGPUDeviceImpl> device_;
};

}  // namespace zlane::test
