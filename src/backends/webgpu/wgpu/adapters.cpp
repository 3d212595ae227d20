// Listing wgpu's adapters, opening a device of zlane's own on one, and adopting the caller's.
#include <vector>

#include "backends/backends.hpp"
#include "backends/webgpu/backend.hpp"
#include "backends/webgpu/wgpu/wgpu_driver.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "zlane/webgpu.hpp"

namespace zlane::detail {
namespace webgpu {
namespace {

std::string adapter_id(std::size_t index) { return "webgpu:" + std::to_string(index); }

class Adapters {
public:
    static Result<Adapters> find() {
        const auto api = Library::open();
        ZLANE_TRY(api);
        // OpenGL has no subgroups, and starting it takes long.
        WGPUInstanceExtras extras{};
        extras.chain.sType = WGPUSType(WGPUSType_InstanceExtras);
        extras.backends = WGPUInstanceBackend_Primary;
        const WGPUInstanceDescriptor options{&extras.chain, 0, nullptr, nullptr};
        const auto instance = own(api->wgpuCreateInstance(&options), api->wgpuInstanceRelease);

        std::vector<WGPUAdapter> handles(
            api->wgpuInstanceEnumerateAdapters(instance.get(), nullptr, nullptr));
        if (handles.empty()) return Status(Code::device_unavailable, "wgpu finds no adapter");
        api->wgpuInstanceEnumerateAdapters(instance.get(), nullptr, handles.data());
        Adapters found(*api);
        for (WGPUAdapter handle : handles) found.adapters_.push_back(own(handle, api->wgpuAdapterRelease));
        return found;
    }

    [[nodiscard]] std::vector<DeviceInfo> list() const {
        std::vector<DeviceInfo> devices;
        for (const auto& adapter : adapters_)
            devices.push_back(describe(describe_adapter(api_, adapter.get(), limits_of(adapter.get())),
                                       adapter_id(devices.size())));
        return devices;
    }

    [[nodiscard]] Result<std::shared_ptr<Backend>> open(std::size_t index) const {
        if (index >= adapters_.size()) return Status(Code::device_unavailable, "it has gone");
        WGPUAdapter adapter = adapters_[index].get();
        auto device = request_device(adapter);
        ZLANE_TRY(device);
        const auto backend = WebGpuBackend::create(
            std::make_shared<WgpuDriver>(api_, adapter, std::move(*device)), adapter_id(index));
        ZLANE_TRY(backend);
        return {*backend};
    }

private:
    explicit Adapters(const Library& api) : api_(api) {}

    WGPULimits limits_of(WGPUAdapter adapter) const {
        WGPULimits limits{};
        api_.wgpuAdapterGetLimits(adapter, &limits);
        return limits;
    }

    /// With all of the adapter's limits, and those of its features that zlane can use.
    Result<std::shared_ptr<WGPUDeviceImpl>> request_device(WGPUAdapter adapter) const {
        std::vector features{WGPUFeatureName(WGPUNativeFeature_Subgroup),
                             WGPUFeatureName(WGPUNativeFeature_SubgroupBarrier),
                             WGPUFeatureName(WGPUNativeFeature_ShaderInt64), WGPUFeatureName_TimestampQuery};
        std::erase_if(features,
                      [&](WGPUFeatureName feature) { return !api_.wgpuAdapterHasFeature(adapter, feature); });
        const WGPULimits limits = limits_of(adapter);
        WGPUDeviceDescriptor wanted{};
        wanted.requiredFeatureCount = features.size();
        wanted.requiredFeatures = features.data();
        wanted.requiredLimits = &limits;
        // Without a callback, wgpu-native ends the process at a loss. The call that met it fails in any case.
        wanted.deviceLostCallbackInfo.mode = WGPUCallbackMode_AllowSpontaneous;
        wanted.deviceLostCallbackInfo.callback = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView,
                                                    void*, void*) {};

        // wgpu-native answers before the request returns.
        WGPUDevice device = nullptr;
        Status refusal;
        const auto answer = [](WGPURequestDeviceStatus /*status*/, WGPUDevice made, WGPUStringView message,
                               void* result, void* failure) {
            *static_cast<WGPUDevice*>(result) = made;
            *static_cast<Status*>(failure) = within_memory([&] {
                return Status(Code::device_unavailable, "wgpu cannot open it: " + string_of(message));
            });
        };
        api_.wgpuAdapterRequestDevice(
            adapter, &wanted, {nullptr, WGPUCallbackMode_AllowSpontaneous, answer, &device, &refusal});
        if (!device) return refusal;
        return own(device, api_.wgpuDeviceRelease);
    }

    Library api_;
    std::vector<std::shared_ptr<WGPUAdapterImpl>> adapters_;
};

}  // namespace
}  // namespace webgpu

Result<std::vector<DeviceInfo>> list_webgpu() {
    const auto adapters = webgpu::Adapters::find();
    ZLANE_TRY(adapters);
    return adapters->list();
}

Result<std::vector<DeviceInfo>> list_probed_webgpu() {
    const auto adapters = webgpu::Adapters::find();
    ZLANE_TRY(adapters);
    std::vector<DeviceInfo> devices = adapters->list();
    for (std::size_t index = 0; index < devices.size(); ++index) {
        if (const auto opened = adapters->open(index)) {
            devices[index] = (*opened)->info;
        } else {
            devices[index].problem = opened.status().message();
        }
    }
    return devices;
}

Result<std::shared_ptr<Backend>> open_webgpu(unsigned index) {
    const auto adapters = webgpu::Adapters::find();
    ZLANE_TRY(adapters);
    return adapters->open(index);
}

}  // namespace zlane::detail

namespace zlane::webgpu {

Status add_library(const std::string& path) try {
    detail::webgpu::Library::add(path);
    return {};
}
ZLANE_CATCH

Result<Device> adopt(WGPUAdapter adapter, WGPUDevice device, const AdoptOptions& options) try {
    using namespace detail::webgpu;
    if (!adapter || !device)
        return Status(Code::invalid_argument, "the WGPUAdapter or the WGPUDevice is null");
    const auto api = options.find_function ? Library::load("the caller's library", options.find_function)
                                           : Library::open();
    ZLANE_TRY(api);
    api->wgpuDeviceAddRef(device);
    const auto reference = own(device, api->wgpuDeviceRelease);
    const auto backend =
        WebGpuBackend::create(std::make_shared<WgpuDriver>(*api, adapter, reference), "webgpu:adopted");
    ZLANE_TRY(backend);
    return detail::Access::make_device(*backend);
}
ZLANE_CATCH

}  // namespace zlane::webgpu
