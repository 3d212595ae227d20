// Opening and closing a Vulkan device.
#include "backends/vulkan/backend.hpp"

#include <algorithm>
#include <cstring>

#include "backends/backends.hpp"
#include "backends/vulkan/features.hpp"
#include "kernel_list.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {
namespace vulkan {
namespace {

/// Older lavapipe ends every loop once an invocation has run 65,535 iterations, and gives wrong results.
Status check_long_loops(Backend& backend) {
    constexpr std::uint32_t iterations = 100000;
    const auto memory = backend.allocate(sizeof iterations, Memory::host);
    ZLANE_TRY(memory);
    std::memcpy((*memory)->host, &iterations, sizeof iterations);
    const Address address = (*memory)->span.address;

    const auto list = backend.create_list();
    ZLANE_TRY(list);
    ZLANE_TRY((*list)->dispatch(kernels::probe_loops, 1, {&address, sizeof address}));
    ZLANE_TRY((*list)->submit());
    ZLANE_TRY((*list)->wait());

    std::uint32_t left = 0;
    std::memcpy(&left, (*memory)->host, sizeof left);
    if (left == 0) return {};
    return {Code::device_unavailable, "its driver ends loops after " + std::to_string(iterations - left) +
                                          " iterations, which would give wrong results; use a newer Mesa"};
}

std::string id_of(std::size_t index) { return "vulkan:" + std::to_string(index); }

}  // namespace

Result<std::shared_ptr<Backend>> VulkanBackend::create(const std::shared_ptr<const Instance>& instance,
                                                       const Capabilities& examined) {
    const auto backend = std::make_shared<VulkanBackend>(instance, examined);
    ZLANE_TRY(backend->create_device());
    if (backend->info.software) ZLANE_TRY(check_long_loops(*backend));
    return {backend};
}

Result<std::shared_ptr<Backend>> VulkanBackend::adopt(const std::shared_ptr<const Instance>& instance,
                                                      const Capabilities& examined, VkDevice borrowed,
                                                      const AdoptOptions& options) {
    // Testing a software driver takes a submission, which is made on a device of zlane's own.
    if (examined.info.software) ZLANE_TRY(create(instance, examined));
    const auto backend = std::make_shared<VulkanBackend>(instance, examined);
    backend->device = borrowed;
    backend->pipeline_cache_ = options.pipeline_cache;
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
        api.vkDestroyPipeline(device, pipeline, nullptr);
    if (layout) api.vkDestroyPipelineLayout(device, layout, nullptr);
    if (owns_device_ && api.vkDestroyDevice) api.vkDestroyDevice(device, nullptr);
}

Status VulkanBackend::create_device() {
    FeatureChain features;
    ZLANE_TRY(enable_features(required_features(), features.core));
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
    description.enabledExtensionCount = static_cast<std::uint32_t>(capabilities.extensions.size());
    description.ppEnabledExtensionNames = capabilities.extensions.data();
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
    return check(api.vkCreatePipelineLayout(device, &shape, nullptr, &layout), "vkCreatePipelineLayout");
}

}  // namespace vulkan

Result<std::vector<DeviceInfo>> list_vulkan() {
    const auto instance = vulkan::Instance::create();
    ZLANE_TRY(instance);
    const auto gpus = (*instance)->physical_devices();
    ZLANE_TRY(gpus);
    std::vector<DeviceInfo> devices;
    for (VkPhysicalDevice gpu : *gpus) {
        devices.push_back(vulkan::examine(**instance, gpu, vulkan::id_of(devices.size())).info);
    }
    return devices;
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
