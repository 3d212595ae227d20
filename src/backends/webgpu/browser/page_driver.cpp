// The backend's calls, on the GPUDevice of the page that has instantiated the module. There is no other
// device.
#include <array>
#include <vector>

#include "backends/backends.hpp"
#include "backends/webgpu/backend.hpp"
#include "backends/webgpu/browser/imports.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {
namespace webgpu {
namespace {

// GPUBufferUsage.
constexpr std::uint32_t map_read = 0x1, copy_source = 0x4, copy_target = 0x8, uniform = 0x40, storage = 0x80;

std::string page_text(const char* name) {
    std::string text(1024, '\0');
    text.resize(page::text(name, text.data(), text.size()));
    return text;
}

Status outcome(std::uint32_t code) { return code == 0 ? Status() : Status(Code(code), page_text("failure")); }
Object held(void* handle) { return {handle, page::release}; }
double number_of(const void* handle) { return double(reinterpret_cast<std::uintptr_t>(handle)); }

class PageDriver final : public Driver {
public:
    PageDriver() {
        const auto number = [](const char* name) { return std::uint32_t(page::number(name)); };
        const std::string vendor = page_text("vendor");
        description = {.name = vendor + " " + page_text("architecture"),
                       .driver = page_text("description"),
                       .software = page::has("isFallbackAdapter"),
                       .in_browser = true,
                       .subgroups = page::has("subgroups"),
                       .fewest_lanes = number("subgroupMinSize"),
                       .most_lanes = number("subgroupMaxSize"),
                       .buffer_bytes = std::uint64_t(page::number("maxBufferSize")),
                       .binding_bytes = std::uint64_t(page::number("maxStorageBufferBindingSize")),
                       .storage_buffers = number("maxStorageBuffersPerShaderStage"),
                       .shared_bytes = number("maxComputeWorkgroupStorageSize"),
                       .group_threads = std::min(number("maxComputeInvocationsPerWorkgroup"),
                                                 number("maxComputeWorkgroupSizeX")),
                       .groups = number("maxComputeWorkgroupsPerDimension")};
        for (const VendorTuning& row : vendor_tunings) {
            if (vendor == row.name) description.vendor_id = row.vendor_id;
        }
    }

    Result<Object> create_buffer(std::uint64_t bytes, Usage usage) override {
        const std::uint32_t flags = usage == Usage::uniform    ? uniform
                                    : usage == Usage::readback ? map_read
                                                               : storage | copy_source;
        return held(page::createBuffer(double(bytes), flags | copy_target));
    }

    Result<slots::NumberedBuffer> retain(void* buffer) override {
        const std::uint32_t usage = page::usageOf(buffer);
        if (!(usage & storage))
            return Status(Code::invalid_argument, "a buffer lacks GPUBufferUsage.STORAGE");
        page::retain(buffer);
        return slots::NumberedBuffer{held(buffer), std::uint64_t(page::sizeOf(buffer)),
                                     (usage & copy_source) && (usage & copy_target)};
    }

    Status write(void* buffer, std::uint64_t offset, Bytes from) override {
        page::writeBuffer(buffer, double(offset), from.data, from.size);
        return {};
    }

    Status read(void* buffer, WritableBytes to) override {
        return outcome(page::readBuffer(buffer, to.data, to.size));
    }

    Result<Object> create_pipeline(const char* name, const std::string& wgsl, std::size_t slots,
                                   bool may_wait) override {
        return held(page::createPipeline(name, wgsl.c_str(), slots, may_wait));
    }

    Result<Object> create_bind_group(std::span<const BufferRange> bindings) override {
        std::vector<double> numbers;
        for (const BufferRange& range : bindings)
            numbers.insert(numbers.end(),
                           {number_of(range.buffer), double(range.offset), double(range.size)});
        return held(page::createBindGroup(numbers.data(), bindings.size()));
    }

    Result<Object> create_encoder() override {
        void* encoder = nullptr;
        ZLANE_TRY(outcome(page::createEncoder(&encoder)));
        return held(encoder);
    }

    Status compute_pass(void* encoder, std::span<const Dispatch> dispatches) override {
        std::vector<double> numbers;
        for (const Dispatch& each : dispatches)
            numbers.insert(numbers.end(), {number_of(each.pipeline.get()), number_of(each.bind_group.get()),
                                           double(each.groups)});
        page::computePass(encoder, numbers.data(), dispatches.size());
        return {};
    }

    Status copy(void* encoder, BufferRange to, BufferRange from) override {
        page::copyBuffer(encoder, to.buffer, double(to.offset), from.buffer, double(from.offset),
                         double(from.size));
        return {};
    }

    Result<std::uint64_t> submit(void* encoder) override {
        page::submit(encoder);
        return std::uint64_t{0};
    }

    /// A page can wait only for all of its queue's work.
    Status wait(std::uint64_t /*ticket*/) override { return outcome(page::finishWork()); }
};

}  // namespace
}  // namespace webgpu

Result<std::vector<DeviceInfo>> list_webgpu() {
    if (!webgpu::page::has("device"))
        return Status(Code::device_unavailable, "the page has given no GPUDevice");
    return std::vector{webgpu::describe(webgpu::PageDriver().description, "webgpu:0")};
}

Result<std::vector<DeviceInfo>> list_probed_webgpu() { return list_webgpu(); }

Result<std::shared_ptr<Backend>> open_webgpu(unsigned /*index*/) {
    const auto backend = webgpu::WebGpuBackend::create(std::make_shared<webgpu::PageDriver>(), "webgpu:0");
    ZLANE_TRY(backend);
    return {*backend};
}

}  // namespace zlane::detail
