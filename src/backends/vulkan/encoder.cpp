#include "backends/vulkan/encoder.hpp"

#include "runtime/try.hpp"

namespace zlane::detail::vulkan {

using zlane::vulkan::buffer_of;

Encoder::~Encoder() {
    for (VkQueryPool pool : query_pools_) api_.vkDestroyQueryPool(backend_.device, pool, api_.callbacks);
}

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

Status Encoder::timestamp() {
    if (timestamp_bits() == 0)
        return {Code::device_unavailable, "this device's compute queue has no timestamps"};
    if (queries_ % queries_per_pool == 0) ZLANE_TRY(add_query_pool());
    api_.vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, query_pools_.back(),
                             queries_++ % queries_per_pool);
    // None of this list's work is running at the first, so a barrier would only be timed.
    return queries_ == 1 ? Status() : barrier();
}

Result<std::vector<double>> Encoder::timestamps() {
    const std::uint64_t valid = UINT64_MAX >> (64 - timestamp_bits());
    std::vector<double> seconds;
    std::uint64_t first = 0;
    for (std::uint32_t query = 0; query < queries_; ++query) {
        std::uint64_t ticks = 0;
        const VkResult result = api_.vkGetQueryPoolResults(
            backend_.device, query_pools_[query / queries_per_pool], query % queries_per_pool, 1,
            sizeof ticks, &ticks, sizeof ticks, VK_QUERY_RESULT_64_BIT);
        ZLANE_TRY(result == VK_NOT_READY ? not_run_yet() : check(result, "reading a timestamp"));
        if (query == 0) first = ticks;
        seconds.push_back(static_cast<double>((ticks - first) & valid) *
                          backend_.capabilities.seconds_per_tick);
    }
    return seconds;
}

Status Encoder::add_query_pool() {
    auto shape = blank<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
    shape.queryType = VK_QUERY_TYPE_TIMESTAMP;
    shape.queryCount = queries_per_pool;
    VkQueryPool& pool = query_pools_.emplace_back();
    ZLANE_TRY(
        check(api_.vkCreateQueryPool(backend_.device, &shape, api_.callbacks, &pool), "vkCreateQueryPool"));
    api_.vkCmdResetQueryPool(commands_, pool, 0, queries_per_pool);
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
