// zlane/vulkan.hpp: checks what the caller hands over.
#include "backends/vulkan/encoder.hpp"
#include "backends/vulkan/features.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane::vulkan {
namespace {

using namespace detail::vulkan;
using detail::Access;

Status check_given(bool given, const char* what) {
    return given ? Status() : Status(Code::invalid_argument, std::string(what) + " is null");
}

struct UsableGpu {
    std::shared_ptr<const Instance> instance;
    Capabilities capabilities;
};

Status unusable(const Capabilities& capabilities, const Status& cause) {
    return {cause.code(), "cannot use " + capabilities.info.name + ": " + cause.message()};
}

Result<UsableGpu> check_gpu(const Gpu& gpu) {
    ZLANE_TRY(check_given(gpu.get_instance_proc_addr, "Gpu::get_instance_proc_addr"));
    ZLANE_TRY(check_given(gpu.instance, "Gpu::instance"));
    ZLANE_TRY(check_given(gpu.physical_device, "Gpu::physical_device"));
    if (gpu.api_version < VK_API_VERSION_1_2)
        return Status(Code::invalid_argument, "Gpu::api_version is older than Vulkan 1.2");
    const auto instance = Instance::borrow(gpu.get_instance_proc_addr, gpu.instance, gpu.api_version);
    ZLANE_TRY(instance);
    const Capabilities found = examine(**instance, gpu.physical_device, "vulkan:adopted");
    if (!found.info.problem.empty()) return unusable(found, {Code::device_unavailable, found.info.problem});
    return UsableGpu{*instance, found};
}

/// What the GPU can do on a VkDevice that has that reconvergence enabled.
Result<Capabilities> try_with(const UsableGpu& gpu, Reconvergence reconvergence) {
    Capabilities assumed = gpu.capabilities;
    assumed.reconvergence = reconvergence;
    auto found = VulkanBackend::try_out(gpu.instance, assumed);
    if (!found) return unusable(assumed, found.status());
    return found;
}

/// The first that is needed and not offered, or null.
const char* missing_operation(const Operations& needed, const Operations& offered) {
    for (const auto& [operation, name] :
         {std::pair(&Operations::decode, "decode"), std::pair(&Operations::scan, "scan"),
          std::pair(&Operations::sort, "sort"), std::pair(&Operations::compact, "compact"),
          std::pair(&Operations::fill, "fill")}) {
        if (needed.*operation && !(offered.*operation)) return name;
    }
    return nullptr;
}

Result<VulkanBackend*> backend_of(const Device& device) {
    if (device.info().kind == DeviceKind::vulkan)
        return &static_cast<VulkanBackend&>(Access::backend(device));
    return Status(Code::invalid_argument, device.info().id + " is not a Vulkan device");
}

}  // namespace

Result<Requirements> requirements(const Gpu& gpu) { return requirements_for(gpu, {}); }

Result<Requirements> requirements_for(const Gpu& gpu, const Operations& needed) try {
    const auto usable = check_gpu(gpu);
    ZLANE_TRY(usable);
    // Reconvergence is required only of a GPU that does not work without it.
    auto found = try_with(*usable, Reconvergence::none);
    ZLANE_TRY(found);
    if (missing_operation(needed, found->info.operations)) {
        found = try_with(*usable, usable->capabilities.reconvergence);
        ZLANE_TRY(found);
    }
    if (const char* operation = missing_operation(needed, found->info.operations)) {
        return unusable(*found, {Code::device_unavailable,
                                 std::string(operation) + " cannot run, as " + found->info.limitation});
    }
    return found->to_enable();
}
ZLANE_CATCH

Result<Requirements> recommendations(const Gpu& gpu) try {
    const auto usable = check_gpu(gpu);
    ZLANE_TRY(usable);
    Requirements offered{{}, {}, true};
    for (const ReconvergenceOption& option : usable->capabilities.reconvergence_options) {
        offered.features.push_back(option.feature);
        offered.extensions.push_back(option.extension);
    }
    return offered;
}
ZLANE_CATCH

Status enable(const Requirements& requirements, VkPhysicalDeviceFeatures2& features) try {
    return enable_features(requirements, features);
}
ZLANE_CATCH

Result<Device> adopt(const Gpu& gpu, VkDevice device, const VkPhysicalDeviceFeatures2& enabled,
                     const AdoptOptions& options) try {
    const auto usable = check_gpu(gpu);
    ZLANE_TRY(usable);
    ZLANE_TRY(check_given(device, "the VkDevice"));
    if (const char* feature = missing_feature(usable->capabilities.required.features, enabled)) {
        return Status(Code::device_unavailable,
                      std::string("the VkDevice was created without the feature ") + feature);
    }
    const auto& families = usable->capabilities.families;
    if (options.queue && (options.queue_family >= families.size() ||
                          !(families[options.queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT))) {
        return Status(Code::invalid_argument, "AdoptOptions::queue_family is not a family with compute");
    }
    const auto found = try_with(*usable, usable->capabilities.strongest_in(enabled));
    ZLANE_TRY(found);
    auto backend = VulkanBackend::adopt(usable->instance, *found, device, options);
    if (!backend) return unusable(usable->capabilities, backend.status());
    return Access::make_device(std::move(*backend));
}
ZLANE_CATCH

Result<Span> span(const Device& device, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size) try {
    const auto backend = backend_of(device);
    ZLANE_TRY(backend);
    ZLANE_TRY(check_given(buffer, "the VkBuffer"));
    if (size == VK_WHOLE_SIZE) {
        return Status(Code::invalid_argument, "a span needs its size in bytes, and not VK_WHOLE_SIZE");
    }
    return (*backend)->span_of(buffer, offset, size);
}
ZLANE_CATCH

Result<Commands> timed_commands(const Device& device, VkCommandBuffer command_buffer, Timing timing) try {
    const auto backend = backend_of(device);
    ZLANE_TRY(backend);
    ZLANE_TRY(check_given(command_buffer, "the VkCommandBuffer"));
    return Access::borrow(device, std::make_unique<Encoder>(**backend, command_buffer), timing);
}
ZLANE_CATCH

}  // namespace zlane::vulkan
