// What zlane makes of other vendors' drivers, which lavapipe is disguised as.
#include <vulkan/vulkan_core.h>

#include <numeric>

#include "backends/vulkan/backend.hpp"
#include "dialect/host.hpp"
#include "embedding/fixture.hpp"
#include "embedding/vulkan_spy.hpp"
#include "kernel_list.hpp"
#include "runtime/access.hpp"

namespace zlane::dialect {
#include "backends/probes/probe_args.h"
}

namespace zlane::test {
namespace {

using detail::vulkan::Reconvergence;
using dialect::WaveSighting;

constexpr const char* maximal_extension = "VK_KHR_shader_maximal_reconvergence";
constexpr const char* uniform_extension = VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME;

void edit_basics(void (*edit)(VkPhysicalDeviceProperties2&)) {
    spy::disguise(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, edit);
}

void edit_waves(void (*edit)(VkPhysicalDeviceVulkan11Properties&)) {
    spy::disguise(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, edit);
}

/// Kernels then lose their workarounds for lavapipe, so none may run.
void disguise_as_a_gpu() {
    edit_basics([](auto& all) { all.properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU; });
}

/// As MoltenVK reports them.
void unpin_waves() {
    spy::disguise<VkPhysicalDeviceSubgroupSizeControlProperties>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES, [](auto& sizes) {
            sizes.minSubgroupSize = 2;
            sizes.requiredSubgroupSizeStages = 0;
        });
}

std::vector<std::string> as_strings(const std::vector<const char*>& names) {
    return {names.begin(), names.end()};
}

class Disguised : public testing::Test {
protected:
    void SetUp() override {
        need_api("vulkan");
        if (IsSkipped() || HasFailure()) return;
        start(VK_API_VERSION_1_3);
        if (!gpu.physical_device) GTEST_SKIP() << "these tests need lavapipe";
    }

    void TearDown() override { stop(); }

    void start(std::uint32_t version) {
        stop();
        const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                            .apiVersion = version};
        const VkInstanceCreateInfo description{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                               .pApplicationInfo = &application};
        ASSERT_EQ(vkCreateInstance(&description, nullptr, &gpu.instance), VK_SUCCESS);
        gpu.get_instance_proc_addr = spy::get_instance_proc_addr;
        gpu.api_version = version;
        instance = must(detail::vulkan::Instance::borrow(spy::get_instance_proc_addr, gpu.instance, version));
        for (VkPhysicalDevice candidate : must(instance->physical_devices())) {
            if (detail::vulkan::examine(*instance, candidate, "").info.software)
                gpu.physical_device = candidate;
        }
    }

    void stop() {
        if (spy::state.device) vkDestroyDevice(spy::state.device, nullptr);
        if (gpu.instance) vkDestroyInstance(gpu.instance, nullptr);
        gpu = {};
        spy::state = {};
    }

    /// On a VkDevice that has these and nothing else, so that the validation layer sees any other being used.
    Device adopt_with(const vulkan::Requirements& enabled) {
        detail::vulkan::FeatureChain chain(enabled.features);
        must(vulkan::enable(enabled, chain.core));
        const float priority = 1;
        const VkDeviceQueueCreateInfo one_queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                .queueCount = 1,
                                                .pQueuePriorities = &priority};
        const VkDeviceCreateInfo description{
            .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
            .pNext = &chain.core,
            .queueCreateInfoCount = 1,
            .pQueueCreateInfos = &one_queue,
            .enabledExtensionCount = std::uint32_t(enabled.extensions.size()),
            .ppEnabledExtensionNames = enabled.extensions.data()};
        VkDevice& device = spy::state.device;
        if (device) vkDestroyDevice(device, nullptr);
        example::require(vkCreateDevice(gpu.physical_device, &description, nullptr, &device) == VK_SUCCESS,
                         "vkCreateDevice failed");
        VkQueue queue = VK_NULL_HANDLE;
        vkGetDeviceQueue(device, 0, 0, &queue);
        return must(vulkan::adopt(gpu, device, chain.core, {.queue = queue}));
    }

    /// What `list_devices` would say of it.
    [[nodiscard]] DeviceInfo listed() const {
        const auto gpus = must(instance->physical_devices());
        const auto index = std::ranges::find(gpus, gpu.physical_device) - gpus.begin();
        return must(detail::vulkan::describe_devices(instance, true)).at(std::size_t(index));
    }

    /// Every way of asking gives the same reason, and what needs no waves still runs.
    void expect_no_waves(const std::string& reason) {
        EXPECT_THAT(vulkan::requirements(gpu).status().message(),
                    HasSubstr("decode cannot run, as " + reason));
        EXPECT_THAT(listed().limitation, HasSubstr(reason));
        const Device device = adopt_with(
            must(vulkan::requirements_for(gpu, {.decode = false, .sort = false, .compact = false})));
        const Operations& runs = device.info().operations;
        EXPECT_TRUE(runs.scan && runs.fill);
        EXPECT_FALSE(runs.decode || runs.sort || runs.compact);
        EXPECT_THAT(prepare_decode(device).message(), HasSubstr(reason));
        EXPECT_THAT(prepare(device, Sort{}).message(), HasSubstr(reason));
        EXPECT_THAT(prepare(device, Compact{}).message(), HasSubstr(reason));
        std::vector<std::uint32_t> values{1, 2, 3};
        must(scan(device, values));
        EXPECT_THAT(values, testing::ElementsAre(1, 3, 6));
    }

    static void expect_waves_to_work(const Device& device) {
        EXPECT_EQ(device.info().limitation, "");
        std::vector<std::uint32_t> items(30'000), kept;
        std::iota(items.begin(), items.end(), 0U);
        std::vector<std::uint8_t> flags;
        for (const std::uint32_t item : items) {
            if (flags.emplace_back(item % 3 == 0)) kept.push_back(item);
        }
        items.resize(must(compact(device, items, flags)));
        EXPECT_TRUE(items == kept);
    }

    vulkan::Gpu gpu;
    std::shared_ptr<const detail::vulkan::Instance> instance;
};

TEST_F(Disguised, Vulkan12NeedsOnlyWhatIsListed) {
    for (const bool has_size_control : {true, false}) {
        start(VK_API_VERSION_1_2);
        edit_basics([](auto& all) { all.properties.apiVersion = VK_API_VERSION_1_2; });
        if (!has_size_control) spy::state.hidden_extensions = {VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME};
        const vulkan::Requirements needed = must(vulkan::requirements(gpu));
        EXPECT_EQ(needed.extensions.size(), has_size_control ? 1U : 0U);
        EXPECT_EQ(needed.features.size(), has_size_control ? 6U : 5U);
        expect_waves_to_work(adopt_with(needed));
    }
}

TEST_F(Disguised, WhatRulesADeviceOutIsNamed) {
    using Edit = void (*)(VkPhysicalDeviceProperties2&);
    const std::pair<const char*, Edit> faults[]{
        {"older than Vulkan 1.2", [](auto& all) { all.properties.apiVersion = VK_API_VERSION_1_1; }},
        {"32 KiB of shared memory",
         [](auto& all) { all.properties.limits.maxComputeSharedMemorySize = 16384; }},
        {"256 invocations", [](auto& all) { all.properties.limits.maxComputeWorkGroupInvocations = 128; }},
        {"256 invocations", [](auto& all) { all.properties.limits.maxComputeWorkGroupSize[0] = 128; }}};
    for (const auto& [reason, edit] : faults) {
        spy::state = {};
        edit_basics(edit);
        EXPECT_THAT(vulkan::requirements_for(gpu, {.decode = false}).status().message(), HasSubstr(reason));
        EXPECT_THAT(listed().problem, HasSubstr(reason));
    }
}

TEST_F(Disguised, WithoutShufflesOnlyScanAndFillRun) {
    edit_waves([](auto& waves) { waves.subgroupSupportedOperations = VK_SUBGROUP_FEATURE_BASIC_BIT; });
    expect_no_waves("it lacks subgroup vote, ballot, shuffle");
}

TEST_F(Disguised, AWaveSizeThatCannotBePinnedIsProbed) {
    unpin_waves();
    const vulkan::Requirements needed = must(vulkan::requirements(gpu));
    EXPECT_THAT(as_strings(needed.features), testing::Not(testing::Contains("subgroupSizeControl")));
    expect_waves_to_work(adopt_with(needed));

    edit_waves([](auto& waves) { waves.subgroupSize *= 2; });
    expect_no_waves("its subgroups have ");
    EXPECT_THAT(listed().limitation, HasSubstr("that it reports"));
}

TEST_F(Disguised, ALayeredDriverHasItsSubsetEnabled) {
    disguise_as_a_gpu();
    spy::state.added_extensions = {"VK_KHR_portability_subset"};
    spy::state.refuses_devices = true;  // As lavapipe would, with that extension.
    EXPECT_THAT(as_strings(must(vulkan::requirements(gpu)).extensions),
                testing::ElementsAre("VK_KHR_portability_subset"));
}

TEST_F(Disguised, AWaveSizeThatVariesByKernelIsRefused) {
    unpin_waves();
    edit_basics([](auto& all) { all.properties.vendorID = 0x8086; });
    expect_no_waves("its subgroup size varies");
}

TEST_F(Disguised, PipelinesAskForReconvergenceOnlyIfItIsEnabled) {
    vulkan::Requirements enabled = must(vulkan::requirements(gpu));
    const auto module_given = [&] {
        must(detail::Access::backend(adopt_with(enabled)).prepare(kernels::probe_waves));
        return spy::state.module;
    };
    const auto plain = module_given();
    EXPECT_EQ(4 * plain.size(), kernels::probe_waves.spirv.size());

    const vulkan::Requirements advised = must(vulkan::recommendations(gpu));
    ASSERT_THAT(as_strings(advised.extensions), testing::Contains(maximal_extension));
    enabled.features.insert(enabled.features.end(), advised.features.begin(), advised.features.end());
    enabled.extensions = advised.extensions;
    const auto asking = module_given();
    EXPECT_THAT(std::string(reinterpret_cast<const char*>(asking.data()), 4 * asking.size()),
                HasSubstr("SPV_KHR_maximal_reconvergence"));
    constexpr std::uint32_t maximally_reconverges = 6023;
    EXPECT_EQ(std::ranges::count(asking, maximally_reconverges),
              std::ranges::count(plain, maximally_reconverges) + 1);
}

TEST_F(Disguised, ADeviceOfZlanesOwnHasTheStrongestReconvergence) {
    spy::state.added_extensions = {uniform_extension};
    spy::disguise<VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,
        [](auto& offered) { offered.shaderSubgroupUniformControlFlow = VK_TRUE; });
    EXPECT_EQ(listed().limitation, "");
    EXPECT_THAT(spy::state.extensions, testing::ElementsAre(maximal_extension));

    // Lavapipe lacks the weaker one, so no VkDevice can be made with it.
    spy::state.hidden_extensions = {maximal_extension};
    const auto weaker = detail::vulkan::examine(*instance, gpu.physical_device, "");
    EXPECT_EQ(weaker.reconvergence, Reconvergence::uniform);
    EXPECT_THAT(as_strings(weaker.to_enable().extensions), testing::ElementsAre(uniform_extension));
    EXPECT_TRUE(weaker.waves_need_a_probe());
}

TEST_F(Disguised, LanesThatStayApartAreRefused) {
    spy::state.hidden_extensions = {maximal_extension};
    for (const auto& [count, reason] : {std::pair(&WaveSighting::at_start, "not made of full subgroups"),
                                        std::pair(&WaveSighting::after_branch, "after a branch"),
                                        std::pair(&WaveSighting::after_return, "after a return"),
                                        std::pair(&WaveSighting::after_continue, "after a continue"),
                                        std::pair(&WaveSighting::after_loop, "after a loop")}) {
        spy::state.after_probe = [member = count](void* memory) {
            static_cast<WaveSighting*>(memory)[200].*member = 1;
        };
        EXPECT_THAT(listed().limitation, HasSubstr(reason));
    }
    expect_no_waves("the lanes of its subgroups do not reconverge after a loop");
}

TEST_F(Disguised, ReconvergenceIsRequiredOnlyWhereItIsNeeded) {
    EXPECT_THAT(must(vulkan::requirements(gpu)).extensions, testing::IsEmpty());
    spy::state.after_probe = [](void* memory) { static_cast<WaveSighting*>(memory)[200].after_loop = 1; };
    const vulkan::Requirements needed = must(vulkan::requirements(gpu));
    EXPECT_THAT(as_strings(needed.extensions), testing::ElementsAre(maximal_extension));
    expect_waves_to_work(adopt_with(needed));
}

TEST_F(Disguised, AGpuThatPromisesEnoughIsNotProbed) {
    disguise_as_a_gpu();
    EXPECT_EQ(listed().limitation, "");
    spy::disguise<VkPhysicalDeviceDriverProperties>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
        [](auto& driver) { driver.driverID = VK_DRIVER_ID_NVIDIA_PROPRIETARY; });
    adopt_with(must(vulkan::requirements(gpu)));
    EXPECT_EQ(spy::state.devices_created, 0);
}

TEST_F(Disguised, WhereNoProbeCanRunOnlyReconvergenceIsTakenOnTrust) {
    disguise_as_a_gpu();
    spy::state.refuses_devices = true;
    EXPECT_TRUE(vulkan::requirements(gpu));
    unpin_waves();
    EXPECT_THAT(vulkan::requirements(gpu).status().message(), HasSubstr("vkCreateDevice failed"));
}

}  // namespace
}  // namespace zlane::test
