// The Vulkan part of zlane/c/embedding.h.
#include "zlane/vulkan.hpp"

#include "capi/boundary.hpp"

using namespace zlane;
using namespace zlane::capi;

struct zlane_vulkan_requirements {
    zlane::vulkan::Requirements value;
};

namespace {

static_assert(ZLANE_VULKAN_DATA_USAGE == zlane::vulkan::data_usage &&
              ZLANE_VULKAN_SCRATCH_USAGE == zlane::vulkan::scratch_usage);

zlane::vulkan::Gpu gpu_of(const zlane_vulkan_gpu& gpu) {
    return {reinterpret_cast<PFN_vkGetInstanceProcAddr>(gpu.get_instance_proc_addr), gpu.instance,
            gpu.physical_device, gpu.api_version};
}

Operations operations_of(std::uint32_t bits) {
    return {(bits & ZLANE_OPERATION_DECODE) != 0, (bits & ZLANE_OPERATION_SCAN) != 0,
            (bits & ZLANE_OPERATION_SORT) != 0, (bits & ZLANE_OPERATION_COMPACT) != 0,
            (bits & ZLANE_OPERATION_FILL) != 0};
}

zlane::vulkan::AdoptOptions options_of(const zlane_vulkan_options& options) {
    return {reinterpret_cast<VkPipelineCache>(options.pipeline_cache), options.debug_labels != 0,
            options.queue, options.queue_family, options.allocation_callbacks};
}

}  // namespace

zlane_code zlane_vulkan_get_requirements(const zlane_vulkan_gpu* gpu, uint32_t operations,
                                         zlane_vulkan_requirements** requirements) {
    return guarded([&] {
        auto& requirements_out = ZLANE_CLEARED(requirements);
        requirements_out = new zlane_vulkan_requirements{
            must(zlane::vulkan::requirements_for(gpu_of(ZLANE_GIVEN(gpu)), operations_of(operations)))};
    });
}

zlane_code zlane_vulkan_get_recommendations(const zlane_vulkan_gpu* gpu,
                                            zlane_vulkan_requirements** recommendations) {
    return guarded([&] {
        auto& recommendations_out = ZLANE_CLEARED(recommendations);
        recommendations_out =
            new zlane_vulkan_requirements{must(zlane::vulkan::recommendations(gpu_of(ZLANE_GIVEN(gpu))))};
    });
}

zlane_code zlane_vulkan_requirements_get_info(const zlane_vulkan_requirements* requirements,
                                              zlane_vulkan_requirements_info* info) {
    return guarded([&] {
        const zlane::vulkan::Requirements& names = ZLANE_VALUE(requirements);
        ZLANE_GIVEN(info) = {sizeof(zlane_vulkan_requirements_info), names.features.data(),
                             names.features.size(), names.extensions.data(), names.extensions.size()};
    });
}

zlane_code zlane_vulkan_enable(const zlane_vulkan_requirements* requirements,
                               struct VkPhysicalDeviceFeatures2* features) {
    return guarded([&] { must(zlane::vulkan::enable(ZLANE_VALUE(requirements), ZLANE_GIVEN(features))); });
}

void zlane_vulkan_requirements_destroy(zlane_vulkan_requirements* requirements) { delete requirements; }

zlane_code zlane_vulkan_adopt(const zlane_vulkan_gpu* gpu, struct VkDevice_T* vulkan_device,
                              const struct VkPhysicalDeviceFeatures2* enabled,
                              const zlane_vulkan_options* options, zlane_device** device) {
    return guarded([&] {
        auto& device_out = ZLANE_CLEARED(device);
        device_out = new zlane_device{
            must(zlane::vulkan::adopt(gpu_of(ZLANE_GIVEN(gpu)), vulkan_device, ZLANE_GIVEN(enabled),
                                      options_of(ZLANE_GIVEN(options))))};
    });
}

zlane_code zlane_vulkan_span(const zlane_device* device, uint64_t buffer, uint64_t offset, uint64_t size,
                             zlane_span* span) {
    return guarded([&] {
        ZLANE_GIVEN(span) = to_c(
            must(zlane::vulkan::span(ZLANE_VALUE(device), reinterpret_cast<VkBuffer>(buffer), offset, size)));
    });
}

zlane_code zlane_vulkan_commands(const zlane_device* device, struct VkCommandBuffer_T* command_buffer,
                                 uint32_t timing, zlane_commands** commands) {
    return guarded([&] {
        auto& commands_out = ZLANE_CLEARED(commands);
        commands_out = new zlane_commands{must(zlane::vulkan::timed_commands(
            ZLANE_VALUE(device), command_buffer, ZLANE_CHOICE(timing, Timing::stages)))};
    });
}
