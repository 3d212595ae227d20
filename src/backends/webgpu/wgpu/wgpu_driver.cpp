#include "backends/webgpu/wgpu/wgpu_driver.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::webgpu {
namespace {

WGPUBuffer as_buffer(void* handle) { return static_cast<WGPUBuffer>(handle); }
WGPUCommandEncoder as_encoder(void* handle) { return static_cast<WGPUCommandEncoder>(handle); }

WGPUBufferUsage flags_of(Usage usage) {
    switch (usage) {
        case Usage::uniform: return WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst;
        case Usage::readback: return WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst;
        case Usage::timestamps: return WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc;
        case Usage::storage: break;
    }
    return WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst |
           WGPUBufferUsage_Vertex | WGPUBufferUsage_Index | WGPUBufferUsage_Indirect;
}

/// What an error scope caught. No exception may pass through wgpu, so the callback allocates nothing.
struct Caught {
    WGPUErrorType type = WGPUErrorType_NoError;
    std::array<char, 1024> message{};

    static void note(WGPUPopErrorScopeStatus /*status*/, WGPUErrorType type, WGPUStringView text,
                     void* caught, void* /*unused*/) {
        if (type == WGPUErrorType_NoError) return;
        Caught& self = *static_cast<Caught*>(caught);
        self = {type};
        std::copy_n(text.data, std::min(text.length, self.message.size() - 1), self.message.begin());
    }
};

constexpr std::array scope_filters{WGPUErrorFilter_Validation, WGPUErrorFilter_OutOfMemory};

void push_scopes(const Library& api, WGPUDevice device) {
    for (const WGPUErrorFilter filter : scope_filters) api.wgpuDevicePushErrorScope(device, filter);
}

Caught pop_scopes(const Library& api, WGPUDevice device) {
    Caught caught;
    for (std::size_t i = 0; i < scope_filters.size(); ++i) {
        api.wgpuDevicePopErrorScope(
            device, {nullptr, WGPUCallbackMode_AllowSpontaneous, Caught::note, &caught, nullptr});
    }
    return caught;
}

}  // namespace

Description describe_adapter(const Library& api, WGPUAdapter adapter, const WGPULimits& limits) {
    WGPUAdapterInfo info{};
    api.wgpuAdapterGetInfo(adapter, &info);
    const std::unique_ptr<WGPUAdapterInfo, std::function<void(WGPUAdapterInfo*)>> freeing(
        &info, [&](WGPUAdapterInfo* filled) { api.wgpuAdapterInfoFreeMembers(*filled); });
    return {
        .name = string_of(info.device),
        .driver = "wgpu on " + string_of(info.vendor) + " " + string_of(info.description),
        .vendor_id = info.vendorID,
        .software = info.adapterType == WGPUAdapterType_CPU,
        .fewest_lanes = info.subgroupMinSize,
        .most_lanes = info.subgroupMaxSize,
        .buffer_bytes = limits.maxBufferSize,
        .binding_bytes = limits.maxStorageBufferBindingSize,
        .storage_buffers = limits.maxStorageBuffersPerShaderStage,
        .shared_bytes = limits.maxComputeWorkgroupStorageSize,
        .group_threads = std::min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX),
        .groups = limits.maxComputeWorkgroupsPerDimension};
}

WgpuDriver::WgpuDriver(const Library& library, WGPUAdapter adapter, std::shared_ptr<WGPUDeviceImpl> device)
    : api_(library),
      device_(std::move(device)),
      queue_(own(api_.wgpuDeviceGetQueue(device_.get()), api_.wgpuQueueRelease)) {
    WGPULimits limits{};
    api_.wgpuDeviceGetLimits(device_.get(), &limits);
    description = describe_adapter(api_, adapter, limits);
    const auto has = [&](auto feature) {
        return api_.wgpuDeviceHasFeature(device_.get(), WGPUFeatureName(feature)) != 0;
    };
    description.subgroups = has(WGPUNativeFeature_Subgroup);
    description.subgroup_barrier = has(WGPUNativeFeature_SubgroupBarrier);
    description.wide_integers = has(WGPUNativeFeature_ShaderInt64);
    if (has(WGPUFeatureName_TimestampQuery))
        description.seconds_per_tick = double(api_.wgpuQueueGetTimestampPeriod(queue_.get())) / 1e9;
}

/// wgpu-native ends the process at an error that nobody catches, so every call that can fail goes through
/// here, or through `unlocked`.
template <class Calls>
Status WgpuDriver::checked(const std::string& doing, const Calls& calls) {
    Caught caught;
    {
        const std::lock_guard lock(mutex_);
        push_scopes(api_, device_.get());
        const Status made = within_memory([&] { return calls(), Status(); });
        caught = pop_scopes(api_, device_.get());
        ZLANE_TRY(made);
    }
    if (caught.type == WGPUErrorType_NoError) return {};
    return {caught.type == WGPUErrorType_OutOfMemory ? Code::out_of_memory : Code::device_error,
            doing + " failed: " + caught.message.data()};
}

/// For calls that are too slow to hold the lock. All that run at one time share error scopes, which lie under
/// those of `checked`. Nobody can tell whose error they caught, so it is dropped, and the caller must test
/// what it has made.
template <class Calls>
Status WgpuDriver::unlocked(const Calls& calls) {
    std::unique_lock lock(mutex_);
    if (unlocked_callers_++ == 0) push_scopes(api_, device_.get());
    lock.unlock();
    Status made = within_memory([&] { return calls(), Status(); });
    lock.lock();
    if (--unlocked_callers_ == 0) pop_scopes(api_, device_.get());
    return made;
}

template <class Create>
Result<Object> WgpuDriver::created(const std::string& doing, const Create& create) {
    Object object;
    ZLANE_TRY(checked(doing, [&] { object = create(); }));
    return object;
}

Result<Object> WgpuDriver::create_buffer(std::uint64_t bytes, Usage usage) {
    const WGPUBufferDescriptor shape{nullptr, {"zlane", WGPU_STRLEN}, flags_of(usage), bytes, 0};
    return created("creating a buffer", [&] {
        return own(api_.wgpuDeviceCreateBuffer(device_.get(), &shape), api_.wgpuBufferRelease);
    });
}

Result<slots::NumberedBuffer> WgpuDriver::retain(void* buffer) {
    const WGPUBufferUsage usage = api_.wgpuBufferGetUsage(as_buffer(buffer));
    if (!(usage & WGPUBufferUsage_Storage))
        return Status(Code::invalid_argument, "the buffer lacks WGPUBufferUsage_Storage");
    const bool copyable = (usage & WGPUBufferUsage_CopySrc) && (usage & WGPUBufferUsage_CopyDst);
    api_.wgpuBufferAddRef(as_buffer(buffer));
    return slots::NumberedBuffer{own(as_buffer(buffer), api_.wgpuBufferRelease),
                                 api_.wgpuBufferGetSize(as_buffer(buffer)), copyable};
}

Status WgpuDriver::write(void* buffer, std::uint64_t offset, Bytes from) {
    return checked("an upload", [&] {
        api_.wgpuQueueWriteBuffer(queue_.get(), as_buffer(buffer), offset, from.data, from.size);
    });
}

Status WgpuDriver::read(void* buffer, WritableBytes to) {
    // Whichever thread polls the device runs the callback. No status is 0.
    std::atomic<int> status = 0;
    const auto note = [](WGPUMapAsyncStatus mapped, WGPUStringView /*message*/, void* flag,
                         void* /*unused*/) { *static_cast<std::atomic<int>*>(flag) = mapped; };
    const Status asked = checked("a download", [&] {
        api_.wgpuBufferMapAsync(as_buffer(buffer), WGPUMapMode_Read, 0, to.size,
                                {nullptr, WGPUCallbackMode_AllowSpontaneous, note, &status, nullptr});
    });
    while (status == 0) api_.wgpuDevicePoll(device_.get(), 0, nullptr);
    ZLANE_TRY(asked);
    if (status != WGPUMapAsyncStatus_Success)
        return {Code::device_lost, "the device could not map its results"};
    std::memcpy(to.data, api_.wgpuBufferGetConstMappedRange(as_buffer(buffer), 0, to.size), to.size);
    return checked("a download", [&] { api_.wgpuBufferUnmap(as_buffer(buffer)); });
}

WGPUBindGroupLayout WgpuDriver::layout_for(std::size_t slots) {
    if (layouts_[slots]) return layouts_[slots].get();
    std::array<WGPUBindGroupLayoutEntry, most_slots + 1> entries{};
    for (std::uint32_t binding = 0; binding <= slots; ++binding) {
        entries[binding].binding = binding;
        entries[binding].visibility = WGPUShaderStage_Compute;
        entries[binding].buffer.type =
            binding == 0 ? WGPUBufferBindingType_Uniform : WGPUBufferBindingType_Storage;
    }
    const WGPUBindGroupLayoutDescriptor shape{nullptr, {}, slots + 1, entries.data()};
    layouts_[slots] =
        own(api_.wgpuDeviceCreateBindGroupLayout(device_.get(), &shape), api_.wgpuBindGroupLayoutRelease);
    return layouts_[slots].get();
}

Result<Object> WgpuDriver::create_pipeline(const char* name, const std::string& wgsl, std::size_t slots,
                                           bool /*may_wait*/) {
    const WGPUStringView label{name, WGPU_STRLEN};
    WGPUShaderSourceWGSL source{{nullptr, WGPUSType_ShaderSourceWGSL}, {wgsl.data(), wgsl.size()}};
    const WGPUShaderModuleDescriptor code{&source.chain, label};
    const std::string doing = std::string("building the pipeline ") + name;
    WGPUBindGroupLayout bindings = nullptr;
    ZLANE_TRY(checked(doing, [&] { bindings = layout_for(slots); }));
    const auto build = [&] {
        // The prelude checks every address, and kernels are safe without further checks, as they are on
        // Vulkan.
        const auto module =
            own(api_.wgpuDeviceCreateShaderModuleTrusted(device_.get(), &code, WGPUShaderRuntimeChecks_None),
                api_.wgpuShaderModuleRelease);
        const WGPUPipelineLayoutDescriptor groups{nullptr, label, 1, &bindings, 0};
        const auto layout =
            own(api_.wgpuDeviceCreatePipelineLayout(device_.get(), &groups), api_.wgpuPipelineLayoutRelease);
        const WGPUComputePipelineDescriptor pipeline{
            nullptr, label, layout.get(), {nullptr, module.get(), {"main", WGPU_STRLEN}, 0, nullptr}};
        return own(api_.wgpuDeviceCreateComputePipeline(device_.get(), &pipeline),
                   api_.wgpuComputePipelineRelease);
    };
    std::shared_ptr<WGPUComputePipelineImpl> pipeline;
    ZLANE_TRY(unlocked([&] { pipeline = build(); }));
    // A build that fails still gives an object, but any use of that is an error.
    const Status usable = checked(doing, [&] {
        api_.wgpuBindGroupLayoutRelease(api_.wgpuComputePipelineGetBindGroupLayout(pipeline.get(), 0));
    });
    return usable ? Object(pipeline) : created(doing, build);  // The second build tells the cause.
}

Result<Object> WgpuDriver::create_bind_group(std::span<const BufferRange> bindings) {
    std::array<WGPUBindGroupEntry, most_slots + 1> entries{};
    for (std::uint32_t index = 0; index < bindings.size(); ++index) {
        const BufferRange& range = bindings[index];
        entries[index] = {nullptr, index,  as_buffer(range.buffer), range.offset, range.size,
                          nullptr, nullptr};
    }
    return created("binding buffers", [&] {
        const WGPUBindGroupDescriptor group{
            nullptr, {}, layout_for(bindings.size() - 1), bindings.size(), entries.data()};
        return own(api_.wgpuDeviceCreateBindGroup(device_.get(), &group), api_.wgpuBindGroupRelease);
    });
}

Result<Object> WgpuDriver::create_encoder() {
    return created("creating an encoder", [&] {
        return own(api_.wgpuDeviceCreateCommandEncoder(device_.get(), nullptr),
                   api_.wgpuCommandEncoderRelease);
    });
}

Status WgpuDriver::compute_pass(void* encoder, std::span<const Dispatch> dispatches) {
    const WGPUComputePassDescriptor named{nullptr, {"zlane", WGPU_STRLEN}, nullptr};
    return checked("recording", [&] {
        WGPUComputePassEncoder pass = api_.wgpuCommandEncoderBeginComputePass(as_encoder(encoder), &named);
        for (const Dispatch& dispatch : dispatches) {
            api_.wgpuComputePassEncoderSetPipeline(pass,
                                                   static_cast<WGPUComputePipeline>(dispatch.pipeline.get()));
            api_.wgpuComputePassEncoderSetBindGroup(
                pass, 0, static_cast<WGPUBindGroup>(dispatch.bind_group.get()), 0, nullptr);
            api_.wgpuComputePassEncoderDispatchWorkgroups(pass, dispatch.groups, 1, 1);
        }
        api_.wgpuComputePassEncoderEnd(pass);
        api_.wgpuComputePassEncoderRelease(pass);
    });
}

Status WgpuDriver::copy(void* encoder, BufferRange to, BufferRange from) {
    return checked("recording", [&] {
        api_.wgpuCommandEncoderCopyBufferToBuffer(as_encoder(encoder), as_buffer(from.buffer), from.offset,
                                                  as_buffer(to.buffer), to.offset, from.size);
    });
}

Result<std::uint64_t> WgpuDriver::submit(void* encoder) {
    const auto finished = created("recording", [&] {
        return own(api_.wgpuCommandEncoderFinish(as_encoder(encoder), nullptr),
                   api_.wgpuCommandBufferRelease);
    });
    ZLANE_TRY(finished);
    auto* commands = static_cast<WGPUCommandBuffer>(finished->get());
    return api_.wgpuQueueSubmitForIndex(queue_.get(), 1, &commands);
}

Status WgpuDriver::wait(std::uint64_t ticket) {
    const WGPUSubmissionIndex index = ticket;
    api_.wgpuDevicePoll(device_.get(), 1, &index);
    return {};
}

Result<Object> WgpuDriver::create_queries(std::uint32_t count) {
    const WGPUQuerySetDescriptor shape{nullptr, {}, WGPUQueryType_Timestamp, count};
    return created("creating timestamps", [&] {
        return own(api_.wgpuDeviceCreateQuerySet(device_.get(), &shape), api_.wgpuQuerySetRelease);
    });
}

/// WebGPU takes timestamps only at a pass's ends, so this is an empty pass.
Status WgpuDriver::timestamp(void* encoder, void* queries, std::uint32_t index) {
    const WGPUPassTimestampWrites writes{nullptr, static_cast<WGPUQuerySet>(queries),
                                         WGPU_QUERY_SET_INDEX_UNDEFINED, index};
    const WGPUComputePassDescriptor timed{nullptr, {}, &writes};
    return checked("recording", [&] {
        WGPUComputePassEncoder pass = api_.wgpuCommandEncoderBeginComputePass(as_encoder(encoder), &timed);
        api_.wgpuComputePassEncoderEnd(pass);
        api_.wgpuComputePassEncoderRelease(pass);
    });
}

Status WgpuDriver::resolve(void* encoder, void* queries, BufferRange to) {
    return checked("recording", [&] {
        api_.wgpuCommandEncoderResolveQuerySet(as_encoder(encoder), static_cast<WGPUQuerySet>(queries), 0,
                                               std::uint32_t(to.size / sizeof(std::uint64_t)),
                                               as_buffer(to.buffer), to.offset);
    });
}

}  // namespace zlane::detail::webgpu
