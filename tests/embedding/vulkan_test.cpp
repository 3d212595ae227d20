// zlane inside the examples' engine, with every call that it makes to Vulkan logged.
#include <vulkan/vulkan_core.h>

#include <cstring>

#include "backends/vulkan/queues.hpp"
#include "embedding/fixture.hpp"
#include "embedding/vulkan_spy.hpp"
#include "engine.hpp"

namespace zlane::test {
namespace {

using example::EngineBuffer;
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

class InEngine : public testing::Test {
protected:
    void SetUp() override {
        need_api("vulkan");
        if (IsSkipped() || HasFailure()) return;
        engine = std::make_unique<example::Engine>();
        gpu = engine->gpu;
        gpu.get_instance_proc_addr = spy::get_instance_proc_addr;
        spy::state = {.device = engine->device};
    }

    Result<Device> adopt(const vulkan::AdoptOptions& options = {}) const {
        return vulkan::adopt(gpu, engine->device, engine->features, options);
    }

    /// Ranges start some way into their buffers, as a suballocator's do.
    Span allocate(const Device& device, std::uint64_t size, VkBufferUsageFlags usage) const {
        const EngineBuffer buffer = engine->create_buffer(offset + size, usage, Memory::device);
        return must(vulkan::span(device, buffer.handle, offset, size));
    }

    /// The calls that zlane makes while it records.
    std::vector<std::string> calls_of(const Device& device,
                                      const std::function<void(Commands&)>& body) const {
        engine->record([&](VkCommandBuffer command_buffer) {
            spy::state.calls.clear();
            Commands commands = must(vulkan::commands(device, command_buffer));
            body(commands);
        });
        return spy::state.calls;
    }

    static constexpr VkDeviceSize offset = 272;
    static constexpr VkDeviceSize bytes = sizeof(Workload::Image);
    static constexpr VkBufferUsageFlags transfers =
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    std::unique_ptr<example::Engine> engine;
    vulkan::Gpu gpu;
};

TEST_F(InEngine, EveryOperationReplaysOnNewDataAfterARefusal) {
    const Device device = must(adopt());
    const Span memory = allocate(device, bytes, vulkan::data_usage | transfers);
    const Workload workload(memory);
    const Span scratch = allocate(device, workload.scratch_bytes(device), vulkan::scratch_usage);
    const EngineBuffer staging = engine->create_buffer(bytes, transfers, Memory::host);
    must(prepare(device, workload.sums()));

    VkCommandBuffer recorded = engine->record([&](VkCommandBuffer command_buffer) {
        const VkBufferCopy up{0, offset, bytes}, down{offset, 0, bytes};
        vkCmdCopyBuffer(command_buffer, staging.handle, vulkan::buffer_of(memory), 1, &up);
        example::barrier(command_buffer, example::transfer_scope, example::zlane_scope);

        spy::state.calls.clear();
        Commands commands = must(vulkan::commands(device, command_buffer));
        expect_refusals(workload, commands, scratch);
        EXPECT_THAT(spy::state.calls, IsEmpty());

        workload.prepare(device);
        spy::state.calls.clear();
        workload.record(commands, scratch);
        EXPECT_THAT(spy::state.calls, Each(StartsWith("vkCmd")));
        EXPECT_EQ(spy::state.calls.front(), "vkCmdBindPipeline");
        EXPECT_EQ(spy::state.calls.back(), "vkCmdDispatchIndirect");

        example::barrier(command_buffer, example::zlane_scope, example::transfer_scope);
        vkCmdCopyBuffer(command_buffer, vulkan::buffer_of(memory), staging.handle, 1, &down);
        example::barrier(command_buffer, example::transfer_scope, example::host_scope);
    });

    auto& image = *reinterpret_cast<Workload::Image*>(staging.mapped);
    for (const std::uint32_t seed : {1U, 2U}) {
        image = *workload.input(seed);
        engine->submit_and_wait(recorded);
        Workload::check(image, seed);
    }
}

TEST_F(InEngine, TheEnginesMemoryCallbacksAndTimestamps) {
    static std::atomic<int> host_allocations;
    host_allocations = 0;
    const VkAllocationCallbacks callbacks{
        .pfnAllocation =
            [](void*, size_t size, size_t alignment, VkSystemAllocationScope) {
                ++host_allocations;
                return std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
            },
        .pfnReallocation = [](void*, void* old, size_t size, size_t,
                              VkSystemAllocationScope) { return std::realloc(old, size); },
        .pfnFree = [](void*, void* memory) { std::free(memory); }};
    const Device device = must(adopt(
        {.queue = engine->queue, .queue_family = engine->queue_family, .allocation_callbacks = &callbacks}));
    const auto provide = [&](std::uint64_t size, Memory memory) -> Result<AllocatedMemory> {
        const EngineBuffer buffer = engine->create_buffer(size, vulkan::scratch_usage | transfers, memory);
        return AllocatedMemory{must(vulkan::span(device, buffer.handle, 0, size)), buffer.mapped};
    };
    must(device.set_allocator({provide, [](auto...) {}}));

    const Buffer memory = must(device.allocate(bytes));
    const Workload workload(memory);
    const Buffer scratch = must(device.allocate(workload.scratch_bytes(device)));
    workload.prepare(device);
    const auto image = workload.input(3);
    must(device.upload(memory, {image.get(), bytes}));
    std::optional<Commands> commands;
    engine->submit_and_wait(engine->record([&](VkCommandBuffer command_buffer) {
        example::barrier(command_buffer, example::transfer_scope, example::zlane_scope);
        workload.record(
            commands.emplace(must(vulkan::timed_commands(device, command_buffer, Timing::stages))), scratch);
    }));
    must(device.download({image.get(), bytes}, memory));
    Workload::check(*image, 3);
    if (commands) expect_stage_times(*commands);
    EXPECT_THAT(spy::state.calls, testing::Not(testing::Contains("vkAllocateMemory")));
    EXPECT_GT(host_allocations, 0);
}

TEST_F(InEngine, TheCApiAdoptsItToo) {
    const zlane_vulkan_gpu described{
        sizeof described, reinterpret_cast<void (*)()>(gpu.get_instance_proc_addr),
        gpu.instance,     gpu.physical_device,
        gpu.api_version,  0};
    zlane_vulkan_requirements* needed = nullptr;
    ASSERT_EQ(zlane_vulkan_get_requirements(&described, ZLANE_OPERATION_ALL, &needed), ZLANE_OK)
        << zlane_last_error();
    zlane_vulkan_requirements_info names{sizeof names};
    EXPECT_EQ(zlane_vulkan_requirements_get_info(needed, &names), ZLANE_OK);
    EXPECT_THAT(std::vector<std::string>(names.features, names.features + names.feature_count),
                testing::Contains("shaderInt64"));
    EXPECT_EQ(zlane_vulkan_enable(needed, &engine->features), ZLANE_OK);
    zlane_vulkan_requirements_destroy(needed);

    const zlane_vulkan_options options{sizeof options};
    zlane_device* device = nullptr;
    ASSERT_EQ(zlane_vulkan_adopt(&described, engine->device, &engine->features, &options, &device), ZLANE_OK);
    const EngineBuffer buffer = engine->create_buffer(64, vulkan::data_usage, Memory::host);
    zlane_span target{};
    EXPECT_EQ(zlane_vulkan_span(device, reinterpret_cast<std::uint64_t>(buffer.handle), 8, 3, &target),
              ZLANE_OK);
    engine->submit_and_wait(engine->record([&](VkCommandBuffer command_buffer) {
        zlane_commands* commands = nullptr;
        EXPECT_EQ(zlane_vulkan_commands(device, command_buffer, ZLANE_TIMING_NONE, &commands), ZLANE_OK);
        fill_through_c(device, commands, target);
        example::barrier(command_buffer, example::zlane_scope, example::host_scope);
    }));
    EXPECT_EQ(std::memcmp(buffer.mapped + 8, "ccc", 3), 0);
    zlane_device_destroy(device);
}

TEST_F(InEngine, PipelinesAreBuiltWhenAskedForAndOnlyOnce) {
    const Device device = must(adopt({.pipeline_cache = engine->pipeline_cache}));
    EXPECT_THAT(spy::state.calls, ElementsAre("vkCreatePipelineLayout"));
    must(prepare(device, Fill{}));
    must(prepare(device, Fill{}));
    EXPECT_THAT(spy::state.caches, ElementsAre(engine->pipeline_cache, engine->pipeline_cache));
}

TEST_F(InEngine, EachPrimitiveIsRefusedUntilItsOwnPreparation) {
    const Device device = must(adopt());
    const Span scratch = allocate(device, 1 << 20, vulkan::scratch_usage);
    const Address in = allocate(device, 1 << 20, vulkan::data_usage).address, out = in + (1 << 19);
    const Count count = Count::on_device(in, 20'000);
    const auto expect_prepared_by = [&](const auto& operation, const auto& record) {
        calls_of(device, [&](Commands& commands) {
            EXPECT_THAT(record(commands, operation, scratch).message(), HasSubstr("prepare(device, "));
            must(prepare(device, operation));
            must(record(commands, operation, scratch));
        });
    };
    expect_prepared_by(Reduce{Type::f32, in, out, count, Operator::max},
                       [](auto&... all) { return reduce(all...); });
    expect_prepared_by(Runs{Type::u32, in, count, out}, [](auto&... all) { return runs(all...); });
    expect_prepared_by(Compact{in, 1, in, 12, false, out, count},
                       [](auto&... all) { return compact(all...); });
    expect_prepared_by(Sort{.keys = in,
                            .sorted_keys = in,
                            .count = count,
                            .value_bytes = 4,
                            .sorted_values = out,
                            .indices = true,
                            .segments = Segments{out - 64, 3}},
                       [](auto&... all) { return sort(all...); });
    expect_prepared_by(Sort{.keys = in,
                            .sorted_keys = in,
                            .count = count,
                            .value_bytes = 4,
                            .sorted_values = out,
                            .options = {.row_length = 8},
                            .indices = true},
                       [](auto&... all) { return sort(all...); });
    expect_prepared_by(DrawArguments{out, count},
                       [](Commands& commands, const auto& arguments, Span /*scratch*/) {
                           return write_arguments(commands, arguments);
                       });
}

TEST_F(InEngine, LabelsNameTheOperationAndItsStages) {
    const Device device = must(adopt({.debug_labels = true}));
    const Workload workload(allocate(device, bytes, vulkan::data_usage));
    const Span scratch = allocate(device, workload.scratch_bytes(device), vulkan::scratch_usage);
    Sort one_digit = workload.sorting();
    one_digit.sorted_keys = workload.sums().output;
    one_digit.options.end_bit = 8;
    must(prepare(device, one_digit));

    std::string labels;
    for (const std::string& call :
         calls_of(device, [&](Commands& commands) { must(sort(commands, one_digit, scratch)); })) {
        if (!call.starts_with("vk")) labels += call;
    }
    EXPECT_THAT(labels, testing::MatchesRegex(R"(\{zlane sort(\{sort\})+\{scatter\}\})"));

    spy::state.hidden_function = "vkCmdBeginDebugUtilsLabelEXT";
    EXPECT_THAT(adopt({.debug_labels = true}).status().message(), HasSubstr("VK_EXT_debug_utils"));
}

TEST_F(InEngine, TheOneCallLevelNeedsAQueue) {
    std::vector<std::uint32_t> values{1, 2, 3};
    EXPECT_THAT(scan(must(adopt()), values).message(), HasSubstr("AdoptOptions::queue"));
    EXPECT_THAT(adopt({.queue = engine->queue, .queue_family = 99}).status().message(),
                HasSubstr("queue_family"));
    must(scan(must(adopt({.queue = engine->queue, .queue_family = engine->queue_family})), values));
    EXPECT_THAT(values, ElementsAre(1, 3, 6));
}

TEST_F(InEngine, ThousandsOfBuffersShareAFewAllocations) {
    const Device device = must(adopt({.queue = engine->queue, .queue_family = engine->queue_family}));
    std::vector<Buffer> buffers;
    for (std::uint32_t i = 0; i < 5000; ++i) {
        buffers.push_back(must(device.allocate(sizeof i, Memory::host)));
        std::memcpy(buffers.back().data(), &i, sizeof i);
    }
    const auto calls_to = [](const char* name) { return std::ranges::count(spy::state.calls, name); };
    EXPECT_THAT(calls_to("vkAllocateMemory"), testing::AllOf(testing::Gt(0), testing::Lt(50)));

    // A buffer's address, its VkBuffer and its mapping all name the same bytes.
    must(fill(device, {.target = buffers[4500].span(), .pattern = 7, .pattern_bytes = 4, .length = 4}));
    Commands commands = must(Commands::create(device));
    must(commands.copy(buffers[10].span(), buffers[4500].span()));
    must(commands.run());
    for (std::uint32_t i = 0; i < buffers.size(); ++i)
        ASSERT_EQ(*reinterpret_cast<const std::uint32_t*>(buffers[i].data()), i == 10 || i == 4500 ? 7 : i);
}

TEST_F(InEngine, WhatIsMissingIsNamed) {
    const vulkan::Requirements needed = must(vulkan::requirements(gpu));
    ASSERT_GT(needed.features.size(), 1U);
    for (const char* feature : needed.features) {
        vulkan::Requirements others = needed;
        std::erase(others.features, feature);
        VkPhysicalDeviceVulkan13Features v13{engine->features13.sType};
        VkPhysicalDeviceVulkan12Features v12{engine->features12.sType, &v13};
        VkPhysicalDeviceFeatures2 chain{engine->features.sType, &v12};
        must(vulkan::enable(others, chain));
        EXPECT_THAT(vulkan::adopt(gpu, engine->device, chain).status().message(), testing::EndsWith(feature));
    }
    spy::state.hidden_function = "vkGetBufferDeviceAddress";
    EXPECT_THAT(adopt().status().message(), HasSubstr("vkGetBufferDeviceAddress is missing"));
    spy::disguise<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                             [](auto& offered) { offered.features.shaderInt64 = VK_FALSE; });
    EXPECT_THAT(vulkan::requirements(gpu).status().message(),
                HasSubstr("lacks the Vulkan feature shaderInt64"));
}

TEST_F(InEngine, FeaturesGoIntoTheSmallerStructuresToo) {
    const vulkan::Requirements needed = must(vulkan::requirements(gpu));
    VkPhysicalDeviceSubgroupSizeControlFeatures waves{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
    VkPhysicalDeviceVulkanMemoryModelFeatures model{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES};
    VkPhysicalDevice8BitStorageFeatures storage{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES,
                                                &model};
    VkPhysicalDeviceBufferDeviceAddressFeatures address{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, &storage};
    VkPhysicalDeviceFeatures2 chain{engine->features.sType, &address};

    EXPECT_THAT(vulkan::enable(needed, chain).message(), HasSubstr("no VkPhysicalDeviceVulkan13Features"));
    EXPECT_FALSE(address.bufferDeviceAddress);
    model.pNext = &waves;
    must(vulkan::enable(needed, chain));
    EXPECT_TRUE(address.bufferDeviceAddress && storage.storageBuffer8BitAccess && model.vulkanMemoryModel &&
                waves.computeFullSubgroups && chain.features.shaderInt16);
    EXPECT_FALSE(address.bufferDeviceAddressCaptureReplay || model.vulkanMemoryModelDeviceScope);
    must(vulkan::adopt(gpu, engine->device, chain));
}

TEST_F(InEngine, BadArgumentsAreNamedAndRecordNothing) {
    const Device device = must(adopt());
    const Span memory = allocate(device, 16, vulkan::data_usage);
    EXPECT_THAT(vulkan::requirements({}).status().message(), HasSubstr("get_instance_proc_addr is null"));
    vulkan::Gpu old = gpu;
    old.api_version = VK_API_VERSION_1_1;
    EXPECT_THAT(vulkan::requirements(old).status().message(), HasSubstr("api_version is older"));
    EXPECT_THAT(vulkan::adopt(gpu, nullptr, engine->features).status().message(),
                HasSubstr("VkDevice is null"));
    EXPECT_THAT(vulkan::commands(device, nullptr).status().message(), HasSubstr("VkCommandBuffer is null"));
    EXPECT_THAT(vulkan::commands(must(Device::open("cpu")), nullptr).status().message(),
                HasSubstr("cpu is not"));
    EXPECT_THAT(vulkan::span(device, vulkan::buffer_of(memory), 0, VK_WHOLE_SIZE).status().message(),
                HasSubstr("VK_WHOLE_SIZE"));
    const auto copy_from_an_address = [&](Commands& commands) {
        EXPECT_THAT(commands.copy(memory, {memory.address, 4}).message(), HasSubstr("name their VkBuffer"));
    };
    EXPECT_THAT(calls_of(device, copy_from_an_address), IsEmpty());
}

// Silence from the validation layer means something only if it reports this, which CTest checks.
TEST_F(InEngine, DISABLED_TwoWritesWithNoBarrier) {
    const EngineBuffer buffer = engine->create_buffer(4, transfers, Memory::device);
    engine->record([&](VkCommandBuffer command_buffer) {
        for (const std::uint32_t value : {1U, 2U})
            vkCmdFillBuffer(command_buffer, buffer.handle, 0, 4, value);
    });
}

TEST(VulkanQueues, AListGoesToTheLeastBusy) {
    detail::vulkan::DeviceFunctions api;
    api.vkQueueSubmit = [](VkQueue, std::uint32_t, const VkSubmitInfo*, VkFence) { return VK_SUCCESS; };
    static VkFence ended = VK_NULL_HANDLE;
    api.vkGetFenceStatus = [](VkDevice, VkFence fence) { return fence == ended ? VK_SUCCESS : VK_NOT_READY; };
    detail::vulkan::Queues queues;
    for (int i = 0; i < 3; ++i) queues.add(VK_NULL_HANDLE);
    const auto fence = [](std::uintptr_t number) { return reinterpret_cast<VkFence>(number); };
    std::uintptr_t lists = 0;
    const auto submit = [&] {
        return must(queues.submit(api, VK_NULL_HANDLE, VK_NULL_HANDLE, fence(++lists)));
    };
    for (const std::size_t expected : {0U, 1U, 2U, 0U}) EXPECT_EQ(submit(), expected);
    queues.retire(2, fence(3));
    for (const std::size_t expected : {2U, 1U, 2U}) EXPECT_EQ(submit(), expected);
    ended = fence(2);  // Nobody has waited for it yet.
    EXPECT_EQ(submit(), 1U);
}

}  // namespace
}  // namespace zlane::test
