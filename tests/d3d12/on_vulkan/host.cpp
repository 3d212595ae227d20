#include "host.hpp"

#include "runtime/try.hpp"

namespace zlane::test {
namespace {

Status create_device(HlslHost& host) {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application};
    vulkan::Gpu gpu{vkGetInstanceProcAddr};
    ZLANE_TRY(succeeded(vkCreateInstance(&instance, nullptr, &gpu.instance), "vkCreateInstance"));
    std::uint32_t count = 1;
    ZLANE_TRY(
        succeeded(vkEnumeratePhysicalDevices(gpu.instance, &count, &gpu.physical_device), "listing GPUs"));
    if (count == 0) return {Code::device_unavailable, "there is no Vulkan device"};

    // Robust access is what Direct3D gives a view, so its cost belongs in the timings.
    VkPhysicalDeviceVulkan13Features features13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features features12{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = &features13,
        .shaderStorageBufferArrayNonUniformIndexing = VK_TRUE,
        .descriptorBindingStorageBufferUpdateAfterBind = VK_TRUE,
        .descriptorBindingUpdateUnusedWhilePending = VK_TRUE,
        .descriptorBindingPartiallyBound = VK_TRUE};
    VkPhysicalDeviceFeatures2 features{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
        &features12,
        {.robustBufferAccess = VK_TRUE, .shaderStorageBufferArrayDynamicIndexing = VK_TRUE}};
    const auto needs = vulkan::requirements(gpu);
    ZLANE_TRY(needs);
    ZLANE_TRY(vulkan::enable(*needs, features));
    const float priority = 1;
    const VkDeviceQueueCreateInfo first_family{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .pNext = &features,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &first_family};
    ZLANE_TRY(
        succeeded(vkCreateDevice(gpu.physical_device, &device, nullptr, &host.device), "vkCreateDevice"));
    vulkan::AdoptOptions options;
    vkGetDeviceQueue(host.device, 0, 0, &options.queue);
    auto adopted = vulkan::adopt(gpu, host.device, features, options);
    if (adopted) host.adopted = *adopted;
    return adopted.status();
}

Status create_table(HlslHost& host) {
    const VkDescriptorBindingFlags changes = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                             VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT |
                                             VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
    const VkDescriptorSetLayoutBindingFlagsCreateInfo flags{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, 1, &changes};
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, HlslHost::views,
                                               VK_SHADER_STAGE_COMPUTE_BIT};
    const VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flags,
                                              VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT, 1,
                                              &binding};
    VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
    ZLANE_TRY(succeeded(vkCreateDescriptorSetLayout(host.device, &set, nullptr, &set_layout),
                        "making a set's layout"));

    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, HlslHost::views};
    const VkDescriptorPoolCreateInfo pool{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          nullptr,
                                          VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
                                          1,
                                          1,
                                          &size};
    VkDescriptorSetAllocateInfo one{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, VK_NULL_HANDLE,
                                    1, &set_layout};
    ZLANE_TRY(
        succeeded(vkCreateDescriptorPool(host.device, &pool, nullptr, &one.descriptorPool), "making a pool"));
    ZLANE_TRY(succeeded(vkAllocateDescriptorSets(host.device, &one, &host.table), "making a set"));

    const VkPushConstantRange call{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(HlslHost::Call)};
    const VkPipelineLayoutCreateInfo layout{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &call};
    return succeeded(vkCreatePipelineLayout(host.device, &layout, nullptr, &host.layout), "making a layout");
}

}  // namespace

Result<const HlslHost*> HlslHost::get() {
    static auto* const host = new HlslHost;
    static const Status status = [] {
        ZLANE_TRY(create_device(*host));
        return create_table(*host);
    }();
    ZLANE_TRY(status);
    return {host};
}

}  // namespace zlane::test
