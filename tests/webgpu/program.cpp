#include "webgpu/program.hpp"

#include <dlfcn.h>

#include <atomic>
#include <string_view>

#include "common.hpp"

namespace zlane::test {
namespace {

using detail::webgpu::Library;
using detail::webgpu::own;

const Library& real() {
    static const Library api = example::must(Library::open());
    return api;
}

WGPUSubmissionIndex spy_submit(WGPUQueue queue, std::size_t count, const WGPUCommandBuffer* commands) {
    ++WebGpuProgram::calls.submissions;
    return real().wgpuQueueSubmitForIndex(queue, count, commands);
}

WGPUBool spy_poll(WGPUDevice device, WGPUBool wait, const WGPUSubmissionIndex* index) {
    ++WebGpuProgram::calls.waits;
    return real().wgpuDevicePoll(device, wait, index);
}

WGPUComputePipeline spy_build(WGPUDevice device, const WGPUComputePipelineDescriptor* pipeline) {
    ++std::atomic_ref(WebGpuProgram::calls.pipelines);
    WGPUComputePipelineDescriptor changed = *pipeline;
    if (WebGpuProgram::before_build) WebGpuProgram::before_build(changed);
    return real().wgpuDeviceCreateComputePipeline(device, &changed);
}

void* find_with_spy(const char* name) {
    using namespace std::string_view_literals;
    if (name == "wgpuQueueSubmitForIndex"sv) return reinterpret_cast<void*>(spy_submit);
    if (name == "wgpuDevicePoll"sv) return reinterpret_cast<void*>(spy_poll);
    if (name == "wgpuDeviceCreateComputePipeline"sv) return reinterpret_cast<void*>(spy_build);
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(real().wgpuDevicePoll), &library);
    return dlsym(dlopen(library.dli_fname, RTLD_NOW), name);
}

}  // namespace

WebGpuProgram::Calls WebGpuProgram::calls;

WebGpuProgram::WebGpuProgram(const std::function<void(WGPULimits&)>& change, bool subgroups) : api_(real()) {
    const auto instance = own(api_.wgpuCreateInstance(nullptr), api_.wgpuInstanceRelease);
    std::vector<WGPUAdapter> adapters(api_.wgpuInstanceEnumerateAdapters(instance.get(), nullptr, nullptr));
    api_.wgpuInstanceEnumerateAdapters(instance.get(), nullptr, adapters.data());
    adapter_ = own(adapters.at(0), api_.wgpuAdapterRelease);

    WGPULimits limits{};
    api_.wgpuAdapterGetLimits(adapter_.get(), &limits);
    if (change) change(limits);
    const std::array features{WGPUFeatureName_TimestampQuery, WGPUFeatureName(WGPUNativeFeature_Subgroup),
                              WGPUFeatureName(WGPUNativeFeature_SubgroupBarrier)};
    WGPUDeviceDescriptor wanted{};
    wanted.requiredFeatureCount = subgroups ? features.size() : 0;
    wanted.requiredFeatures = features.data();
    wanted.requiredLimits = &limits;
    WGPUDevice device = nullptr;
    const auto answer = [](WGPURequestDeviceStatus, WGPUDevice made, WGPUStringView, void* result, void*) {
        *static_cast<WGPUDevice*>(result) = made;
    };
    api_.wgpuAdapterRequestDevice(adapter_.get(), &wanted,
                                  {nullptr, WGPUCallbackMode_AllowSpontaneous, answer, &device, nullptr});
    example::require(device != nullptr, "wgpu gave no device");
    device_ = own(device, api_.wgpuDeviceRelease);
}

Device WebGpuProgram::adopt() const {
    return example::must(webgpu::adopt(adapter_.get(), device_.get(), {.find_function = find_with_spy}));
}

zlane_device* WebGpuProgram::adopt_through_c() const {
    const zlane_webgpu_options options{sizeof options, find_with_spy};
    zlane_device* device = nullptr;
    const zlane_code code = zlane_webgpu_adopt(adapter_.get(), device_.get(), &options, &device);
    example::require(code == ZLANE_OK, zlane_last_error());
    return device;
}

std::shared_ptr<WGPUBufferImpl> WebGpuProgram::create_buffer(std::uint64_t bytes,
                                                             WGPUBufferUsage usage) const {
    const WGPUBufferDescriptor shape{nullptr, {}, usage, bytes, 0};
    return own(api_.wgpuDeviceCreateBuffer(device_.get(), &shape), api_.wgpuBufferRelease);
}

void WebGpuProgram::submit(const std::function<void(WGPUCommandEncoder)>& record) const {
    const auto encoder =
        own(api_.wgpuDeviceCreateCommandEncoder(device_.get(), nullptr), api_.wgpuCommandEncoderRelease);
    record(encoder.get());
    const auto finished =
        own(api_.wgpuCommandEncoderFinish(encoder.get(), nullptr), api_.wgpuCommandBufferRelease);
    WGPUCommandBuffer commands = finished.get();
    api_.wgpuQueueSubmitForIndex(own(api_.wgpuDeviceGetQueue(device_.get()), api_.wgpuQueueRelease).get(), 1,
                                 &commands);
}

std::string WebGpuProgram::fault_in(const std::string& wgsl) const {
    WGPUShaderSourceWGSL source{{nullptr, WGPUSType_ShaderSourceWGSL}, {wgsl.data(), wgsl.size()}};
    const WGPUShaderModuleDescriptor code{&source.chain, {}};
    std::string fault;
    const auto note = [](WGPUPopErrorScopeStatus, WGPUErrorType, WGPUStringView message, void* result,
                         void*) { *static_cast<std::string*>(result) = detail::webgpu::string_of(message); };
    api_.wgpuDevicePushErrorScope(device_.get(), WGPUErrorFilter_Validation);
    api_.wgpuShaderModuleRelease(
        api_.wgpuDeviceCreateShaderModuleTrusted(device_.get(), &code, WGPUShaderRuntimeChecks_None));
    api_.wgpuDevicePopErrorScope(device_.get(),
                                 {nullptr, WGPUCallbackMode_AllowSpontaneous, note, &fault, nullptr});
    return fault;
}

}  // namespace zlane::test
