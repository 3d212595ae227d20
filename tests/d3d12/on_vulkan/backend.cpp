// A `d3d12` device with no Direct3D in it: the HLSL that ships, compiled to SPIR-V by DXC, on a Vulkan
// device. It takes the place of src/backends/d3d12, so that the suite and zlane-bench run those kernels on a
// GPU under Linux. Only dispatches are its own; memory, barriers, copies and timing are the Vulkan backend's.
#include "host.hpp"
// That one first, for the prototypes of Vulkan's functions.
#include <bitset>
#include <cstring>

#include "backends/backends.hpp"
#include "backends/d3d12/capabilities.hpp"
#include "backends/probes/probes.hpp"
#include "backends/vulkan/encoder.hpp"
#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"
#include "zlane/d3d12.hpp"

namespace zlane::detail {
namespace {

using d3d12::Build;
using test::HlslHost;
#include "d3d12_builds.hpp"

/// A buffer of the Vulkan backend's, with a place in the table.
class View final : public Allocation {
public:
    View(const HlslHost& host_device, std::unique_ptr<Allocation> memory) : memory_(std::move(memory)) {
        const std::lock_guard lock(mutex);
        do {
            last_taken = last_taken % (HlslHost::views - 1) + 1;
        } while (taken[last_taken]);
        taken[last_taken] = true;
        host = memory_->host;
        span = memory_->span;
        span.address = Address{last_taken} << 32;
        const VkDescriptorBufferInfo range{zlane::vulkan::buffer_of(span), 0, span.size};
        const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                         .dstSet = host_device.table,
                                         .dstArrayElement = last_taken,
                                         .descriptorCount = 1,
                                         .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                         .pBufferInfo = &range};
        vkUpdateDescriptorSets(host_device.device, 1, &write, 0, nullptr);
    }

    ~View() override {
        const std::lock_guard lock(mutex);
        taken[span.address >> 32] = false;
    }

private:
    static inline std::mutex mutex;
    static inline std::bitset<HlslHost::views> taken;
    static inline std::uint32_t last_taken = 0;
    std::unique_ptr<Allocation> memory_;
};

class HlslBackend final : public Backend {
public:
    explicit HlslBackend(const HlslHost& opened) : host(opened), vulkan_(Access::backend(*opened.adopted)) {
        const std::uint32_t lanes = vulkan_.info.wave_size;
        const auto choice =
            choose_build(builds, d3d12::Features{0x60, 3, true, true, lanes, lanes}, vulkan_.traits.tuning);
        build_ = choice.build;
        info = vulkan_.info;
        info.kind = DeviceKind::d3d12;
        info.id = "d3d12:0";
        info.name = "HLSL on " + info.name;
        info.wave_size = builds[build_].wave_size;
        info.max_buffer_bytes = std::min(info.max_buffer_bytes, d3d12::largest_view(0));
        traits = vulkan_.traits;
        traits.tuning = builds[build_].tuning;
        traits.max_groups = 65535;
        traits.shared_bytes = 32768;
        traits.forward_progress = false;
        if (!choice.wave_problem.empty()) rule_out_waves(info, traits, choice.wave_problem);
    }

    ~HlslBackend() override {
        for (const auto& [kernel, pipeline] : pipelines_.entries())
            vkDestroyPipeline(host.device, pipeline, nullptr);
    }

    Result<std::unique_ptr<Allocation>> allocate(std::uint64_t bytes, Memory memory) override {
        auto allocation = vulkan_.allocate(round_up(bytes, 16), memory);
        ZLANE_TRY(allocation);
        return std::unique_ptr<Allocation>(std::make_unique<View>(host, std::move(*allocation)));
    }
    Status prepare(const Kernel& kernel) override { return pipeline(kernel).status(); }
    Result<std::unique_ptr<CommandList>> create_list() override;

    Result<VkPipeline> pipeline(const Kernel& kernel) {
        return pipelines_.get(kernel, [&] { return build_pipeline(kernel); });
    }

    const HlslHost& host;

private:
    Result<VkPipeline> build_pipeline(const Kernel& kernel) const {
        const auto spirv = kernel.dxil[build_];
        const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                            spirv.size(),
                                            reinterpret_cast<const std::uint32_t*>(spirv.data())};
        VkComputePipelineCreateInfo shape{
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                      .pName = "main"},
            .layout = host.layout};
        ZLANE_TRY(test::succeeded(vkCreateShaderModule(host.device, &code, nullptr, &shape.stage.module),
                                  kernel.name));
        VkPipeline pipeline = VK_NULL_HANDLE;
        const VkResult result =
            vkCreateComputePipelines(host.device, VK_NULL_HANDLE, 1, &shape, nullptr, &pipeline);
        vkDestroyShaderModule(host.device, shape.stage.module, nullptr);
        ZLANE_TRY(test::succeeded(result, kernel.name));
        return pipeline;
    }

    Backend& vulkan_;
    std::size_t build_ = 0;
    KernelCache<VkPipeline> pipelines_;
};

class HlslList final : public CommandList {
public:
    HlslList(HlslBackend& backend, std::unique_ptr<CommandList> list)
        : backend_(backend),
          list_(std::move(list)),
          commands_(static_cast<vulkan::Encoder&>(*list_).handle()) {
        vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, backend.host.layout, 0, 1,
                                &backend.host.table, 0, nullptr);
    }

    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) override {
        ZLANE_TRY(bind(kernel, groups, arguments));
        vkCmdDispatch(commands_, groups, 1, 1);
        return {};
    }
    Status dispatch_indirect(const Kernel& kernel, Span groups, Bytes arguments) override {
        ZLANE_TRY(bind(kernel, groups.address, arguments));
        vkCmdDispatchIndirect(commands_, zlane::vulkan::buffer_of(groups), groups.offset);
        return {};
    }
    Status copy(Span to, Span from) override {
        to.address = from.address = 0;  // They would be taken for Vulkan's.
        return list_->copy(to, from);
    }
    Status barrier() override { return list_->barrier(); }
    Status indirect_barrier() override { return list_->indirect_barrier(); }
    Status timestamp() override { return list_->timestamp(); }
    Status submit() override { return list_->submit(); }
    Status wait() override { return list_->wait(); }
    Result<std::vector<double>> timestamps() override { return list_->timestamps(); }

private:
    Status bind(const Kernel& kernel, std::uint64_t grid, Bytes arguments) {
        const auto pipeline = backend_.pipeline(kernel);
        ZLANE_TRY(pipeline);
        HlslHost::Call call{.grid = grid};
        std::memcpy(call.arguments.data(), arguments.data, arguments.size);
        vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, *pipeline);
        vkCmdPushConstants(commands_, backend_.host.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof call,
                           &call);
        return {};
    }

    HlslBackend& backend_;
    std::unique_ptr<CommandList> list_;
    VkCommandBuffer commands_;
};

Result<std::unique_ptr<CommandList>> HlslBackend::create_list() {
    auto list = vulkan_.create_list();
    ZLANE_TRY(list);
    return std::unique_ptr<CommandList>(std::make_unique<HlslList>(*this, std::move(*list)));
}

}  // namespace

Result<std::shared_ptr<Backend>> open_d3d12(unsigned /*index*/) {
    const auto host = HlslHost::get();
    ZLANE_TRY(host);
    const auto backend = std::make_shared<HlslBackend>(**host);
    const auto problem = backend->traits.wave_problem.empty() ? find_wave_problem(*backend) : std::string();
    ZLANE_TRY(problem);
    if (!problem->empty()) rule_out_waves(backend->info, backend->traits, *problem);
    return {backend};
}

Result<std::vector<DeviceInfo>> list_d3d12() {
    const auto backend = open_d3d12(0);
    ZLANE_TRY(backend);
    return std::vector{(*backend)->info};
}

Result<std::vector<DeviceInfo>> list_probed_d3d12() { return list_d3d12(); }

}  // namespace zlane::detail

// There is no Direct3D device to adopt, but the C API refers to these.
namespace zlane::d3d12 {

Result<Device> adopt(ID3D12Device* /*device*/) { return detail::not_built(); }
Result<Buffer> wrap(const Device& /*device*/, ID3D12Resource* /*buffer*/, std::uint64_t /*offset*/,
                    std::uint64_t /*size*/) {
    return detail::not_built();
}
Result<Commands> timed_commands(const Device& /*device*/, ID3D12GraphicsCommandList* /*list*/,
                                Timing /*timing*/) {
    return detail::not_built();
}

}  // namespace zlane::d3d12
