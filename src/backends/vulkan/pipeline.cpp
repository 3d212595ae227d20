// From a kernel's SPIR-V to a pipeline, specialised for the device.
#include <cstddef>

#include "backends/tuning.hpp"
#include "backends/vulkan/backend.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::vulkan {

Result<VkPipeline> VulkanBackend::build_pipeline(const Kernel& kernel) const {
    const Module spirv(kernel, capabilities.reconvergence);
    auto code = blank<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    code.codeSize = sizeof(std::uint32_t) * spirv.words.size();
    code.pCode = spirv.words.data();
    VkShaderModule module = VK_NULL_HANDLE;
    ZLANE_TRY(check(api.vkCreateShaderModule(device, &code, api.callbacks, &module), "vkCreateShaderModule"));

    const bool whole_waves = spirv.uses_waves && kernel.threads % info.wave_size == 0;
    std::vector<Constant> values = constants_for(*this, whole_waves);
    values.insert(values.end(), {{4, kernel.variant[0]}, {5, kernel.variant[1]}});
    std::vector<VkSpecializationMapEntry> entries;
    entries.reserve(values.size());
    for (const Constant& constant : values) {
        const std::size_t offset = entries.size() * sizeof(Constant) + offsetof(Constant, value);
        entries.push_back({constant.id, static_cast<std::uint32_t>(offset), sizeof constant.value});
    }
    const VkSpecializationInfo constants{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                         values.size() * sizeof(Constant), values.data()};

    auto wave = blank<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    wave.requiredSubgroupSize = info.wave_size;
    auto description = blank<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    description.layout = layout;
    description.stage = blank<VkPipelineShaderStageCreateInfo>(
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        capabilities.pin_wave_size && spirv.uses_waves ? &wave : nullptr);
    if (whole_waves && capabilities.full_waves)
        description.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    description.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    description.stage.module = module;
    description.stage.pName = "main";
    description.stage.pSpecializationInfo = &constants;

    VkPipeline pipeline = VK_NULL_HANDLE;
    const VkResult result =
        api.vkCreateComputePipelines(device, pipeline_cache_, 1, &description, api.callbacks, &pipeline);
    api.vkDestroyShaderModule(device, module, api.callbacks);
    ZLANE_TRY(check(result, (std::string("building the pipeline ") + kernel.name).c_str()));
    return pipeline;
}

}  // namespace zlane::detail::vulkan
