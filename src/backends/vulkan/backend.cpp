// Opening and closing a Vulkan device.
#include "backends/vulkan/backend.hpp"

#include <cstring>

#include "backends/backends.hpp"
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

}  // namespace

VulkanBackend::VulkanBackend(std::unique_ptr<Instance> instance, Capabilities examined)
    : capabilities(std::move(examined)), instance_(std::move(instance)) {
    info = capabilities.info;
    traits = capabilities.traits;
}

VulkanBackend::~VulkanBackend() {
    if (!device) return;
    for (const auto& [kernel, pipeline] : pipelines_) api.vkDestroyPipeline(device, pipeline, nullptr);
    api.vkDestroyPipelineLayout(device, layout, nullptr);
    api.vkDestroyDevice(device, nullptr);
}

Status VulkanBackend::start(VkPhysicalDevice physical_device) {
    Features features;
    for (const auto& [name, feature] : features.required()) *feature = VK_TRUE;
    const float priority = 1;
    auto queue = blank<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    queue.queueFamilyIndex = capabilities.queue_family;
    queue.queueCount = 1;
    queue.pQueuePriorities = &priority;
    auto description = blank<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features.core);
    description.queueCreateInfoCount = 1;
    description.pQueueCreateInfos = &queue;
    ZLANE_TRY(
        check(instance_->vkCreateDevice(physical_device, &description, nullptr, &device), "vkCreateDevice"));
    api.load(*instance_, device);
    api.vkGetDeviceQueue(device, capabilities.queue_family, 0, &queue_);

    const VkPushConstantRange arguments{VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
    auto shape = blank<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    shape.pushConstantRangeCount = 1;
    shape.pPushConstantRanges = &arguments;
    return check(api.vkCreatePipelineLayout(device, &shape, nullptr, &layout), "vkCreatePipelineLayout");
}

Status VulkanBackend::submit(VkCommandBuffer commands, VkFence fence) {
    auto submission = blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    submission.commandBufferCount = 1;
    submission.pCommandBuffers = &commands;
    const std::lock_guard lock(queue_mutex_);
    return check(api.vkQueueSubmit(queue_, 1, &submission, fence), "vkQueueSubmit");
}

}  // namespace vulkan

Result<std::vector<DeviceInfo>> list_vulkan() {
    const auto instance = vulkan::Instance::create();
    ZLANE_TRY(instance);
    std::vector<DeviceInfo> devices;
    for (unsigned index = 0; index < (*instance)->physical_devices.size(); ++index) {
        devices.push_back(vulkan::examine(**instance, index).info);
    }
    return devices;
}

Result<std::shared_ptr<Backend>> open_vulkan(unsigned index) {
    auto instance = vulkan::Instance::create();
    ZLANE_TRY(instance);
    if (index >= (*instance)->physical_devices.size()) return Status(Code::device_unavailable, "it has gone");
    VkPhysicalDevice physical_device = (*instance)->physical_devices[index];
    auto capabilities = vulkan::examine(**instance, index);

    auto backend = std::make_shared<vulkan::VulkanBackend>(std::move(*instance), std::move(capabilities));
    ZLANE_TRY(backend->start(physical_device));
    if (backend->info.software) ZLANE_TRY(vulkan::check_long_loops(*backend));
    return std::shared_ptr<Backend>(backend);
}

}  // namespace zlane::detail
