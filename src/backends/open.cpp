// From a device's name to its backend.
#include <array>
#include <charconv>

#include "backends/backends.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace {

using detail::Access;

struct Api {
    std::string_view name;
    DeviceKind kind;
    Result<std::vector<DeviceInfo>> (*list)();
    Result<std::shared_ptr<detail::Backend>> (*open)(unsigned);
    /// As `list`, after a trial of each device for which only that shows whether it works.
    Result<std::vector<DeviceInfo>> (*list_tried)();
    bool automatic = true;  ///< "auto" may choose it.
    bool listed = true;
};

[[maybe_unused]] Result<std::vector<DeviceInfo>> list_nothing() { return detail::not_built(); }

#if ZLANE_WITH_CUDA
Result<std::vector<DeviceInfo>> list_tried_cuda() {
    auto devices = detail::list_cuda();
    ZLANE_TRY(devices);
    for (unsigned index = 0; index < devices->size(); ++index) {
        std::string& problem = (*devices)[index].problem;
        if (problem.empty() && detail::cuda_needs_a_trial(index))
            problem = detail::open_cuda(index).status().message();
    }
    return devices;
}
#endif

#if defined(_WIN32) || ZLANE_WITH_D3D12
constexpr bool may_have_d3d12 = true;
#else
constexpr bool may_have_d3d12 = false;
#endif

/// In order of preference.
constexpr std::array<Api, 4> apis{{
#if ZLANE_WITH_CUDA
    {"cuda", DeviceKind::cuda, detail::list_cuda, detail::open_cuda, list_tried_cuda},
#else
    {"cuda", DeviceKind::cuda, list_nothing, nullptr, list_nothing},
#endif
#if ZLANE_WITH_VULKAN
    {"vulkan", DeviceKind::vulkan, detail::list_vulkan, detail::open_vulkan, detail::list_probed_vulkan},
#else
    {"vulkan", DeviceKind::vulkan, list_nothing, nullptr, list_nothing},
#endif
    {"webgpu", DeviceKind::webgpu, detail::list_webgpu, detail::open_webgpu, detail::list_probed_webgpu},
    // It has never run on Windows, so it is only for those who ask for it.
    {"d3d12", DeviceKind::d3d12, detail::list_d3d12, detail::open_d3d12, detail::list_probed_d3d12, false,
     may_have_d3d12},
}};

Result<Device> open_index(const Api& api, const std::vector<DeviceInfo>& devices, unsigned index) {
    if (index >= devices.size()) {
        return Status(Code::device_unavailable, "the last such device is " + devices.back().id);
    }
    if (!devices[index].problem.empty()) return Status(Code::device_unavailable, devices[index].problem);
    auto backend = api.open(index);
    ZLANE_TRY(backend);
    return Access::make_device(std::move(*backend));
}

/// The first real GPU that can run every operation. If the caller `named` the API, then failing that a GPU
/// that can run some, and then a software device.
Result<Device> open_best(const Api& api, bool named) {
    const auto devices = api.list();
    ZLANE_TRY(devices);
    Status failure(Code::device_unavailable, "there is no such GPU");
    for (const bool software : {false, true}) {
        std::optional<Device> limited;
        for (unsigned index = 0; index < devices->size(); ++index) {
            if ((*devices)[index].software != software) continue;
            auto device = open_index(api, *devices, index);
            if (!device) {
                failure = device.status();
            } else if (device->info().limitation.empty()) {
                return device;
            } else if (!limited) {
                limited = *device;
            }
        }
        if (!named) break;
        if (limited) return *limited;
    }
    return failure;
}

Result<Device> open_gpu(std::string_view id) {
    const std::size_t colon = id.find(':');
    for (const Api& api : apis) {
        if (id.substr(0, colon) != api.name) continue;
        if (colon == std::string_view::npos) return open_best(api, true);
        unsigned index = 0;
        const char* end = id.data() + id.size();
        const auto parsed = std::from_chars(id.data() + colon + 1, end, index);
        if (parsed.ec != std::errc() || parsed.ptr != end) break;
        const auto devices = api.list();
        ZLANE_TRY(devices);
        return open_index(api, *devices, index);
    }
    return Status(
        Code::invalid_argument,
        "a device is auto, cpu, cuda, cuda:N, vulkan, vulkan:N, webgpu, webgpu:N, d3d12 or d3d12:N");
}

}  // namespace

std::vector<DeviceInfo> list_devices() try {
    std::vector<DeviceInfo> all;
    for (const Api& api : apis) {
        if (!api.listed) continue;
        auto devices = api.list_tried();
        if (!devices) {
            DeviceInfo& missing = all.emplace_back();
            missing.kind = api.kind;
            missing.id = api.name;
            missing.problem = devices.status().message();
            continue;
        }
        all.insert(all.end(), devices->begin(), devices->end());
    }
    for (DeviceInfo& info : all) {
        if (!info.problem.empty()) info.operations = {false, false, false, false, false};
    }
    all.push_back(detail::describe_cpu({}));
    return all;
} catch (const std::bad_alloc&) {
    return {};
}

Result<Device> Device::open(std::string_view id, const DeviceOptions& options) try {
    if (id == "auto") {
        for (const Api& api : apis) {
            if (!api.automatic) continue;
            if (auto device = open_best(api, false)) return device;
        }
    }
    if (id == "auto" || id == "cpu") return Access::make_device(detail::open_cpu(options));
    auto device = open_gpu(id);
    if (device) return device;
    return Status(device.status().code(),
                  "cannot open device '" + std::string(id) + "': " + device.status().message());
}
ZLANE_CATCH

}  // namespace zlane
