// From a kernel's SPIR-V to a pipeline, specialised for the device.
#include <array>
#include <cstring>

#include "backends/vulkan/backend.hpp"
#include "backends/vulkan/tuning.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::vulkan {
namespace {

struct Shape {
    std::uint32_t threads = 0;
    bool uses_waves = false;
};

/// From `OpCapability GroupNonUniform`, and `OpExecutionMode main LocalSize x y z`, which comes after it.
Shape shape_of(const std::vector<std::uint32_t>& spirv) {
    constexpr std::size_t header_words = 5;
    constexpr std::uint32_t op_execution_mode = 16;
    constexpr std::uint32_t op_capability = 17;
    constexpr std::uint32_t local_size = 17;
    constexpr std::uint32_t group_non_uniform = 61;
    Shape shape;
    for (std::size_t at = header_words; shape.threads == 0; at += spirv[at] >> 16) {
        const std::uint32_t operation = spirv[at] & 0xffff;
        if (operation == op_capability && spirv[at + 1] == group_non_uniform) shape.uses_waves = true;
        if (operation == op_execution_mode && spirv[at + 2] == local_size) shape.threads = spirv[at + 3];
    }
    return shape;
}

}  // namespace

Result<VkPipeline> VulkanBackend::build_pipeline(const Kernel& kernel) const {
    std::vector<std::uint32_t> spirv(kernel.spirv.size() / 4);
    std::memcpy(spirv.data(), kernel.spirv.data(), kernel.spirv.size());
    auto code = blank<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    code.codeSize = kernel.spirv.size();
    code.pCode = spirv.data();
    VkShaderModule module = VK_NULL_HANDLE;
    ZLANE_TRY(check(api.vkCreateShaderModule(device, &code, nullptr, &module), "vkCreateShaderModule"));

    // The constants of dialect/glsl.glsl, by constant_id.
    const Shape shape = shape_of(spirv);
    const bool whole_waves = shape.uses_waves && shape.threads % info.wave_size == 0;
    const std::array<std::uint32_t, 4> values{info.wave_size, traits.shared_bytes, whole_waves,
                                              info.software};
    const Specialisation specialisation(values, *this);
    const VkSpecializationInfo constants = specialisation.info();

    auto wave = blank<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    wave.requiredSubgroupSize = info.wave_size;
    auto description = blank<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    description.layout = layout;
    description.stage = blank<VkPipelineShaderStageCreateInfo>(
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        capabilities.pin_wave_size && shape.uses_waves ? &wave : nullptr);
    if (whole_waves) description.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    description.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    description.stage.module = module;
    description.stage.pName = "main";
    description.stage.pSpecializationInfo = &constants;

    VkPipeline pipeline = VK_NULL_HANDLE;
    const VkResult result =
        api.vkCreateComputePipelines(device, pipeline_cache_, 1, &description, nullptr, &pipeline);
    api.vkDestroyShaderModule(device, module, nullptr);
    ZLANE_TRY(check(result, (std::string("building the pipeline ") + kernel.name).c_str()));
    return pipeline;
}

}  // namespace zlane::detail::vulkan
