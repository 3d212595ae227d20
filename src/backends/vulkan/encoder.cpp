#include "backends/vulkan/encoder.hpp"

#include "runtime/try.hpp"

namespace zlane::detail::vulkan {

using zlane::vulkan::buffer_of;

Status Encoder::dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) {
    ZLANE_TRY(bind(kernel, arguments));
    api_.vkCmdDispatch(commands_, groups, 1, 1);
    return {};
}

Status Encoder::dispatch_indirect(const Kernel& kernel, Span groups, Bytes arguments) {
    ZLANE_TRY(bind(kernel, arguments));
    api_.vkCmdDispatchIndirect(commands_, buffer_of(groups), groups.offset);
    return {};
}

// No wider than it must be: on NVIDIA, naming transfers or all memory adds several microseconds.
Status Encoder::barrier() {
    barrier_between(
        {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT},
        {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT});
    return {};
}

Status Encoder::indirect_barrier() {
    barrier_between(
        {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT},
        {VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
         VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT});
    return {};
}

Status Encoder::copy(Span to, Span from) {
    const VkBufferCopy region{from.offset, to.offset, from.size};
    full_barrier();
    api_.vkCmdCopyBuffer(commands_, buffer_of(from), buffer_of(to), 1, &region);
    full_barrier();
    return {};
}

Status Encoder::begin_label(const char* name) {
    auto label = blank<VkDebugUtilsLabelEXT>(VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT);
    label.pLabelName = name;
    if (api_.vkCmdBeginDebugUtilsLabelEXT) api_.vkCmdBeginDebugUtilsLabelEXT(commands_, &label);
    return {};
}

Status Encoder::end_label() {
    if (api_.vkCmdEndDebugUtilsLabelEXT) api_.vkCmdEndDebugUtilsLabelEXT(commands_);
    return {};
}

void Encoder::barrier_between(Scope before, Scope after) {
    auto memory = blank<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
    memory.srcAccessMask = before.accesses;
    memory.dstAccessMask = after.accesses;
    api_.vkCmdPipelineBarrier(commands_, before.stages, after.stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

void Encoder::full_barrier() {
    barrier_between({VK_PIPELINE_STAGE_ALL_COMMANDS_BIT}, {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT});
}

Status Encoder::bind(const Kernel& kernel, Bytes arguments) {
    const auto pipeline = backend_.pipeline(kernel);
    ZLANE_TRY(pipeline);
    api_.vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, *pipeline);
    api_.vkCmdPushConstants(commands_, backend_.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            static_cast<std::uint32_t>(arguments.size), arguments.data);
    return {};
}

}  // namespace zlane::detail::vulkan
