#include "engine.hpp"

#include <algorithm>
#include <utility>

namespace example {
namespace {

void check(VkResult result, const char* call) {
    require(result == VK_SUCCESS, std::string(call) + " failed with VkResult " + std::to_string(result));
}

/// For Vulkan's functions that are called once for a count and again for the list.
template <class T, class Function, class Owner>
std::vector<T> list_of(Function function, Owner owner) {
    std::uint32_t count = 0;
    function(owner, &count, nullptr);
    std::vector<T> list(count);
    function(owner, &count, list.data());
    return list;
}

}  // namespace

void barrier(VkCommandBuffer commands, Scope before, Scope after) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, before.access, after.access};
    vkCmdPipelineBarrier(commands, before.stages, after.stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

Engine::Engine() {
    create_instance();
    choose_gpu();
    create_device();
    vkGetDeviceQueue(device, queue_family, 0, &queue);

    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = queue_family};
    check(vkCreateCommandPool(device, &pool, nullptr, &pool_), "vkCreateCommandPool");
    cleanup_.emplace_back([this] { vkDestroyCommandPool(device, pool_, nullptr); });
    const VkPipelineCacheCreateInfo cache{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    check(vkCreatePipelineCache(device, &cache, nullptr, &pipeline_cache), "vkCreatePipelineCache");
    cleanup_.emplace_back([this] { vkDestroyPipelineCache(device, pipeline_cache, nullptr); });
}

void Engine::create_instance() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_3};
    std::vector<const char*> extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
    VkInstanceCreateInfo description{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
    // Without this the loader hides MoltenVK.
    for (const auto& offered :
         list_of<VkExtensionProperties>(vkEnumerateInstanceExtensionProperties, nullptr)) {
        if (offered.extensionName != std::string(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) continue;
        extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
        description.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    description.enabledExtensionCount = std::uint32_t(extensions.size());
    description.ppEnabledExtensionNames = extensions.data();
    check(vkCreateInstance(&description, nullptr, &gpu.instance), "vkCreateInstance");
    cleanup_.emplace_back([this] { vkDestroyInstance(gpu.instance, nullptr); });
}

void Engine::choose_gpu() {
    for (VkPhysicalDevice candidate : list_of<VkPhysicalDevice>(vkEnumeratePhysicalDevices, gpu.instance)) {
        gpu = {vkGetInstanceProcAddr, gpu.instance, candidate};
        if (zlane::vulkan::requirements(gpu)) return;
    }
    require(gpu.physical_device, "there is no Vulkan device");
}

void Engine::chain_features_of(std::string_view extension) {
    const auto chain = [&](auto& structure) { structure.pNext = std::exchange(features.pNext, &structure); };
    if (extension == VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME) chain(uniform_flow_);
#ifdef VK_KHR_shader_maximal_reconvergence
    if (extension == VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME) chain(reconvergence_);
#endif
}

void Engine::create_device() {
    const zlane::vulkan::Requirements needed = must(zlane::vulkan::requirements(gpu));
    const zlane::vulkan::Requirements advised = must(zlane::vulkan::recommendations(gpu));
    std::vector<const char*> extensions = needed.extensions;
    for (const char* extension : advised.extensions) {
        chain_features_of(extension);
        if (std::ranges::count(extensions, std::string_view(extension)) == 0) extensions.push_back(extension);
    }
    must(zlane::vulkan::enable(needed, features));
    must(zlane::vulkan::enable(advised, features));

    VkPhysicalDeviceFeatures offered;
    vkGetPhysicalDeviceFeatures(gpu.physical_device, &offered);
    features.features.textureCompressionBC = offered.textureCompressionBC;

    const auto families =
        list_of<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, gpu.physical_device);
    while (!(families.at(queue_family).queueFlags & VK_QUEUE_COMPUTE_BIT)) ++queue_family;
    const float priority = 1;
    const VkDeviceQueueCreateInfo one_queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                            .queueFamilyIndex = queue_family,
                                            .queueCount = 1,
                                            .pQueuePriorities = &priority};
    const VkDeviceCreateInfo description{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                         .pNext = &features,
                                         .queueCreateInfoCount = 1,
                                         .pQueueCreateInfos = &one_queue,
                                         .enabledExtensionCount = std::uint32_t(extensions.size()),
                                         .ppEnabledExtensionNames = extensions.data()};
    check(vkCreateDevice(gpu.physical_device, &description, nullptr, &device), "vkCreateDevice");
    cleanup_.emplace_back([this] { vkDestroyDevice(device, nullptr); });
}

VkDeviceMemory Engine::allocate(const VkMemoryRequirements& needs, zlane::Memory memory) {
    const VkMemoryPropertyFlags wanted =
        memory == zlane::Memory::host
            ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
            : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(gpu.physical_device, &offered);
    std::uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) ||
           (offered.memoryTypes[type].propertyFlags & wanted) != wanted) {
        require(++type < offered.memoryTypeCount, "no type of memory fits");
    }
    const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                          VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo request{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type};
    VkDeviceMemory allocated = VK_NULL_HANDLE;
    check(vkAllocateMemory(device, &request, nullptr, &allocated), "vkAllocateMemory");
    cleanup_.emplace_back([this, allocated] { vkFreeMemory(device, allocated, nullptr); });
    return allocated;
}

EngineBuffer Engine::create_buffer(VkDeviceSize size, VkBufferUsageFlags usage, zlane::Memory memory) {
    const VkBufferCreateInfo description{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    VkBuffer buffer = VK_NULL_HANDLE;
    check(vkCreateBuffer(device, &description, nullptr, &buffer), "vkCreateBuffer");
    cleanup_.emplace_back([this, buffer] { vkDestroyBuffer(device, buffer, nullptr); });
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    VkDeviceMemory allocated = allocate(needs, memory);
    check(vkBindBufferMemory(device, buffer, allocated, 0), "vkBindBufferMemory");
    void* mapped = nullptr;
    if (memory == zlane::Memory::host)
        check(vkMapMemory(device, allocated, 0, size, 0, &mapped), "vkMapMemory");
    return {buffer, size, static_cast<std::uint8_t*>(mapped)};
}

VkImage Engine::create_image(const VkImageCreateInfo& description) {
    VkImageFormatProperties most{};
    vkGetPhysicalDeviceImageFormatProperties(gpu.physical_device, description.format, description.imageType,
                                             description.tiling, description.usage, description.flags, &most);
    require(description.extent.width <= most.maxExtent.width &&
                description.extent.height <= most.maxExtent.height &&
                description.arrayLayers <= most.maxArrayLayers,
            "this GPU has no image of that format and size");
    VkImage image = VK_NULL_HANDLE;
    check(vkCreateImage(device, &description, nullptr, &image), "vkCreateImage");
    cleanup_.emplace_back([this, image] { vkDestroyImage(device, image, nullptr); });
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, image, &needs);
    check(vkBindImageMemory(device, image, allocate(needs, zlane::Memory::device), 0), "vkBindImageMemory");
    return image;
}

VkCommandBuffer Engine::record(const std::function<void(VkCommandBuffer)>& body) {
    const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = pool_,
                                          .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    check(vkAllocateCommandBuffers(device, &one, &commands), "vkAllocateCommandBuffers");
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
    body(commands);
    check(vkEndCommandBuffer(commands), "vkEndCommandBuffer");
    return commands;
}

void Engine::submit_and_wait(VkCommandBuffer commands) const {
    const VkSubmitInfo submission{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE), "vkQueueSubmit");
    check(vkQueueWaitIdle(queue), "vkQueueWaitIdle");
}

VkFence Engine::submit(VkCommandBuffer commands) const {
    const VkFenceCreateInfo description{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence = VK_NULL_HANDLE;
    check(vkCreateFence(device, &description, nullptr, &fence), "vkCreateFence");
    const VkSubmitInfo submission{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(vkQueueSubmit(queue, 1, &submission, fence), "vkQueueSubmit");
    return fence;
}

void Engine::retire(VkCommandBuffer commands, VkFence fence) const {
    check(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX), "vkWaitForFences");
    vkDestroyFence(device, fence, nullptr);
    vkFreeCommandBuffers(device, pool_, 1, &commands);
}

}  // namespace example
