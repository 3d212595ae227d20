// The Vulkan part of zlane/c/embedding.h in a build without Vulkan, so that every build has the same symbols.
#include "backends/backends.hpp"
#include "capi/boundary.hpp"

namespace {

zlane_code without_vulkan() {
    return zlane::capi::guarded([] { zlane::capi::must(zlane::detail::not_built()); });
}

template <class Handle>
zlane_code without_vulkan(Handle** made) {
    if (made) *made = nullptr;
    return without_vulkan();
}

}  // namespace

zlane_code zlane_vulkan_get_requirements(const zlane_vulkan_gpu* /*gpu*/, uint32_t /*operations*/,
                                         zlane_vulkan_requirements** requirements) {
    return without_vulkan(requirements);
}

zlane_code zlane_vulkan_get_recommendations(const zlane_vulkan_gpu* /*gpu*/,
                                            zlane_vulkan_requirements** recommendations) {
    return without_vulkan(recommendations);
}

zlane_code zlane_vulkan_requirements_get_info(const zlane_vulkan_requirements* /*requirements*/,
                                              zlane_vulkan_requirements_info* /*info*/) {
    return without_vulkan();
}

zlane_code zlane_vulkan_enable(const zlane_vulkan_requirements* /*requirements*/,
                               struct VkPhysicalDeviceFeatures2* /*features*/) {
    return without_vulkan();
}

void zlane_vulkan_requirements_destroy(zlane_vulkan_requirements* /*requirements*/) {}

zlane_code zlane_vulkan_adopt(const zlane_vulkan_gpu* /*gpu*/, struct VkDevice_T* /*vulkan_device*/,
                              const struct VkPhysicalDeviceFeatures2* /*enabled*/,
                              const zlane_vulkan_options* /*options*/, zlane_device** device) {
    return without_vulkan(device);
}

zlane_code zlane_vulkan_span(const zlane_device* /*device*/, uint64_t /*buffer*/, uint64_t /*offset*/,
                             uint64_t /*size*/, zlane_span* /*span*/) {
    return without_vulkan();
}

zlane_code zlane_vulkan_commands(const zlane_device* /*device*/, struct VkCommandBuffer_T* /*command_buffer*/,
                                 uint32_t /*timing*/, zlane_commands** commands) {
    return without_vulkan(commands);
}
