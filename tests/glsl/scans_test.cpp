// <zlane/scans.glsl> in a user's shader, on the examples' engine, at whatever wave size the driver picks.
#include <bit>
#include <limits>
#include <random>
#include <span>

#include "embedding/fixture.hpp"
#include "engine.hpp"

namespace zlane::test {
namespace {

constexpr std::uint32_t scans_spirv[] = {
#include "scans.spv.inc"
};

/// As in scans.comp.
struct ScanRow {
    std::int32_t value;
    std::uint32_t wave;
    std::uint32_t results[3][3][6];
};

void run_scans(example::Engine& engine, Address rows, std::uint32_t threads) {
    VkShaderModule shader = VK_NULL_HANDLE;
    const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        sizeof scans_spirv, scans_spirv};
    ASSERT_EQ(vkCreateShaderModule(engine.device, &code, nullptr, &shader), VK_SUCCESS);
    VkPipelineLayout layout = VK_NULL_HANDLE;
    const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof rows};
    const VkPipelineLayoutCreateInfo interface {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .pushConstantRangeCount = 1,
        .pPushConstantRanges = &push
    };
    ASSERT_EQ(vkCreatePipelineLayout(engine.device, &interface, nullptr, &layout), VK_SUCCESS);
    VkPipeline pipeline = VK_NULL_HANDLE;
    const VkSpecializationMapEntry entry{0, 0, sizeof threads};
    const VkSpecializationInfo size{1, &entry, sizeof threads, &threads};
    const VkComputePipelineCreateInfo description{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                  VK_SHADER_STAGE_COMPUTE_BIT, shader, "main", &size},
        .layout = layout};
    ASSERT_EQ(vkCreateComputePipelines(engine.device, VK_NULL_HANDLE, 1, &description, nullptr, &pipeline),
              VK_SUCCESS);
    engine.submit_and_wait(engine.record([&](VkCommandBuffer commands) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof rows, &rows);
        vkCmdDispatch(commands, 1, 1, 1);
        example::barrier(commands, example::zlane_scope, example::host_scope);
    }));
    vkDestroyPipeline(engine.device, pipeline, nullptr);
    vkDestroyPipelineLayout(engine.device, layout, nullptr);
    vkDestroyShaderModule(engine.device, shader, nullptr);
}

template <class T>
void expect_scans(std::span<const ScanRow> rows, std::size_t type) {
    using Limits = std::numeric_limits<T>;
    const T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
    const T identities[] = {0, highest, Limits::has_infinity ? T(0 - highest) : Limits::min()};
    for (std::size_t thread = 0; thread < rows.size(); ++thread) {
        for (std::size_t op = 0; op < 3; ++op) {
            for (std::size_t function = 0; function < 6; ++function) {
                const std::size_t ends[] = {thread + 1, thread, rows.size()};
                T expected = identities[op];
                for (const ScanRow& row : rows.first(ends[function % 3])) {
                    if (function < 3 && row.wave != rows[thread].wave) continue;
                    const auto value = T(row.value);
                    expected = op == 0   ? expected + value
                               : op == 1 ? std::min(expected, value)
                                         : std::max(expected, value);
                }
                ASSERT_EQ(std::bit_cast<T>(rows[thread].results[type][op][function]), expected)
                    << "thread " << thread << " of " << rows.size() << ", operator " << op << ", function "
                    << function;
            }
        }
    }
}

TEST(GlslScans, AgreeWithPlainLoopsInFullAndPartialWaves) {
    need_api("vulkan");
    if (IsSkipped() || HasFailure()) return;
    example::Engine engine;
    const Device device = must(vulkan::adopt(engine.gpu, engine.device, engine.features));
    std::mt19937 random(1);
    for (const std::uint32_t threads : {256U, 70U}) {
        const auto buffer = engine.create_buffer(threads * sizeof(ScanRow), vulkan::data_usage, Memory::host);
        const std::span rows(reinterpret_cast<ScanRow*>(buffer.mapped), threads);
        for (ScanRow& row : rows) row = {std::int32_t(random() % 2001) - 1000, 0, {}};
        run_scans(engine, must(vulkan::span(device, buffer.handle, 0, buffer.size)).address, threads);
        expect_scans<std::uint32_t>(rows, 0);
        expect_scans<std::int32_t>(rows, 1);
        expect_scans<float>(rows, 2);
    }
}

}  // namespace
}  // namespace zlane::test
