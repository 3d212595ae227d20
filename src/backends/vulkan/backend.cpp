// Opening and closing a Vulkan device.
#include "backends/vulkan/backend.hpp"

#include <algorithm>

#include "backends/backends.hpp"
#include "backends/probes/probes.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {
namespace vulkan {
namespace {

std::string id_of(std::size_t index) { return "vulkan:" + std::to_string(index); }

}  // namespace

Result<std::shared_ptr<Backend>> VulkanBackend::create(const std::shared_ptr<const Instance>& instance,
                                                       const Capabilities& examined) {
    const auto backend = std::make_shared<VulkanBackend>(instance, examined);
    ZLANE_TRY(backend->create_device());
    ZLANE_TRY(backend->run_probes());
    return {backend};
}

Result<Capabilities> VulkanBackend::try_out(const std::shared_ptr<const Instance>& instance,
                                            const Capabilities& examined) {
    if (!examined.needs_probes()) return examined;
    const auto backend = std::make_shared<VulkanBackend>(instance, examined);
    if (const Status created = backend->create_device(); !created) {
        // A graphics debugger may allow only one VkDevice, which is the engine's. If nothing is in doubt but
        // reconvergence, that is no reason to turn the engine away.
        if (!examined.info.software && examined.waves_promised) return examined;
        return created;
    }
    ZLANE_TRY(backend->run_probes());
    return backend->capabilities;
}

Result<std::shared_ptr<Backend>> VulkanBackend::adopt(const std::shared_ptr<const Instance>& instance,
                                                      const Capabilities& examined, VkDevice borrowed,
                                                      const AdoptOptions& options) {
    const auto backend = std::make_shared<VulkanBackend>(instance, examined);
    backend->device = borrowed;
    backend->pipeline_cache_ = options.pipeline_cache;
    backend->api.callbacks = options.allocation_callbacks;
    backend->queue_family = options.queue_family;
    if (options.queue) backend->queues.add(options.queue);
    if (options.debug_labels) ZLANE_TRY(backend->api.load_labels(*instance));
    ZLANE_TRY(backend->start());
    return {backend};
}

VulkanBackend::VulkanBackend(std::shared_ptr<const Instance> instance, Capabilities examined)
    : capabilities(std::move(examined)), instance_(std::move(instance)) {
    info = capabilities.info;
    traits = capabilities.traits;
}

VulkanBackend::~VulkanBackend() {
    for (const ListObjects& objects : spare_objects.take_all()) destroy_objects(objects);
    for (const auto& [kernel, pipeline] : pipelines_.entries())
        api.vkDestroyPipeline(device, pipeline, api.callbacks);
    if (layout) api.vkDestroyPipelineLayout(device, layout, api.callbacks);
    if (owns_device_ && api.vkDestroyDevice) api.vkDestroyDevice(device, nullptr);
}

Status VulkanBackend::create_device() {
    const Requirements wanted = capabilities.to_enable();
    FeatureChain features(wanted.features);
    ZLANE_TRY(enable_features(wanted, features.core));
    queue_family = capabilities.best_family;
    const std::vector<float> priorities(
        std::min(Queues::wanted, capabilities.families[queue_family].queueCount), 1);
    auto request = blank<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    request.queueFamilyIndex = queue_family;
    request.queueCount = static_cast<std::uint32_t>(priorities.size());
    request.pQueuePriorities = priorities.data();
    auto description = blank<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features.core);
    description.queueCreateInfoCount = 1;
    description.pQueueCreateInfos = &request;
    description.enabledExtensionCount = static_cast<std::uint32_t>(wanted.extensions.size());
    description.ppEnabledExtensionNames = wanted.extensions.data();
    ZLANE_TRY(check(instance_->vkCreateDevice(capabilities.physical_device, &description, nullptr, &device),
                    "vkCreateDevice"));
    owns_device_ = true;
    ZLANE_TRY(start());
    for (std::uint32_t index = 0; index < request.queueCount; ++index) {
        VkQueue queue = VK_NULL_HANDLE;
        api.vkGetDeviceQueue(device, queue_family, index, &queue);
        queues.add(queue);
    }
    return {};
}

Status VulkanBackend::start() {
    ZLANE_TRY(api.load(*instance_, device));
    const VkPushConstantRange arguments{VK_SHADER_STAGE_COMPUTE_BIT, 0, max_argument_bytes};
    auto shape = blank<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    shape.pushConstantRangeCount = 1;
    shape.pPushConstantRanges = &arguments;
    return check(api.vkCreatePipelineLayout(device, &shape, api.callbacks, &layout),
                 "vkCreatePipelineLayout");
}

Status VulkanBackend::run_probes() {
    if (info.software) ZLANE_TRY(check_long_loops(*this));
    if (!capabilities.waves_need_a_probe()) return {};
    const auto problem = find_wave_problem(*this);
    ZLANE_TRY(problem);
    if (problem->empty()) return {};
    capabilities.rule_out_waves(*problem);
    info = capabilities.info;
    traits = capabilities.traits;
    return {};
}

Result<std::vector<DeviceInfo>> describe_devices(const std::shared_ptr<const Instance>& instance,
                                                 bool probe) {
    const auto gpus = instance->physical_devices();
    ZLANE_TRY(gpus);
    std::vector<DeviceInfo> devices;
    for (VkPhysicalDevice gpu : *gpus) {
        const Capabilities examined = examine(*instance, gpu, id_of(devices.size()));
        DeviceInfo& info = devices.emplace_back(examined.info);
        if (!probe || !info.problem.empty() || !examined.needs_probes()) continue;
        if (const auto opened = VulkanBackend::create(instance, examined)) {
            info = (*opened)->info;
        } else {
            info.problem = opened.status().message();
        }
    }
    return devices;
}

}  // namespace vulkan

Result<std::vector<DeviceInfo>> list_vulkan() {
    const auto instance = vulkan::Instance::create();
    ZLANE_TRY(instance);
    return vulkan::describe_devices(*instance, false);
}

Result<std::vector<DeviceInfo>> list_probed_vulkan() {
    const auto instance = vulkan::Instance::create();
    ZLANE_TRY(instance);
    return vulkan::describe_devices(*instance, true);
}

Result<std::shared_ptr<Backend>> open_vulkan(unsigned index) {
    const auto instance = vulkan::Instance::create();
    ZLANE_TRY(instance);
    const auto gpus = (*instance)->physical_devices();
    ZLANE_TRY(gpus);
    if (index >= gpus->size()) return Status(Code::device_unavailable, "it has gone");
    return vulkan::VulkanBackend::create(*instance,
                                         vulkan::examine(**instance, (*gpus)[index], vulkan::id_of(index)));
}

}  // namespace zlane::detail
