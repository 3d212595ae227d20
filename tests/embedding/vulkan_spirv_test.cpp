// Every kernel's SPIR-V, in each form that a driver can be given. No device is needed.
#include <gmock/gmock.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>

#include "backends/vulkan/capabilities.hpp"
#include "backends/vulkan/loader_places.hpp"
#include "kernel_list.hpp"

namespace zlane::test {
namespace {

using detail::vulkan::Module;
using detail::vulkan::Reconvergence;

/// The instructions that have this operation, each from its first word.
std::vector<std::span<const std::uint32_t>> instructions_of(const Module& module, std::uint32_t operation) {
    std::vector<std::span<const std::uint32_t>> found;
    for (std::size_t at = 5; at < module.words.size(); at += module.words[at] >> 16) {
        if ((module.words[at] & 0xffff) == operation)
            found.emplace_back(&module.words[at], module.words[at] >> 16);
    }
    return found;
}

TEST(SpirvVal, AcceptsEveryKernelAsVulkan12) {
    const char* program = std::getenv("ZLANE_TEST_SPIRV_VAL");
    if (!program) GTEST_SKIP() << "ZLANE_TEST_SPIRV_VAL does not name a current spirv-val";
    const auto accepts = [&](const std::vector<std::uint32_t>& words, const std::string& redirection = "") {
        FILE* input =
            popen(("'" + std::string(program) + "' --target-env vulkan1.2 -" + redirection).c_str(), "w");
        if (!input) return false;
        std::fwrite(words.data(), sizeof words[0], words.size(), input);
        return pclose(input) == 0;
    };
    for (const detail::Kernel* kernel : kernels::all) {
        for (const auto kind : {Reconvergence::none, Reconvergence::uniform, Reconvergence::maximal}) {
            const Module module(*kernel, kind);
            EXPECT_TRUE(accepts(module.words)) << kernel->name << " with reconvergence " << int(kind);
            if (!module.uses_waves) break;
        }
    }
    Module cut_short(kernels::probe_loops, Reconvergence::none);
    cut_short.words.pop_back();
    EXPECT_FALSE(accepts(cut_short.words, " 2>/dev/null"));
}

TEST(VulkanKernels, UseAllTheRequiredFeaturesAndNoOthers) {
    const std::map<std::uint32_t, std::string> feature_of{{11, "shaderInt64"},
                                                          {22, "shaderInt16"},
                                                          {4448, "storageBuffer8BitAccess"},
                                                          {5345, "vulkanMemoryModel"},
                                                          {5347, "bufferDeviceAddress"}};
    // Shader, and the subgroup operations: basic, vote, arithmetic, ballot, shuffle and relative shuffle.
    const std::set<std::uint32_t> featureless{1, 61, 62, 63, 64, 65, 66};
    std::set<std::string> used;
    for (const detail::Kernel* kernel : kernels::all) {
        const Module module(*kernel, Reconvergence::none);
        EXPECT_LE(kernel->threads, detail::vulkan::largest_group) << kernel->name;
        for (const std::uint32_t capability : module.capabilities) {
            if (featureless.contains(capability)) continue;
            ASSERT_TRUE(feature_of.contains(capability)) << kernel->name << " declares " << capability;
            used.insert(feature_of.at(capability));
        }
    }
    EXPECT_THAT(used, testing::UnorderedElementsAreArray(detail::vulkan::kernel_features));
}

// The memory model counts a volatile load or store as a race like any other.
TEST(VulkanKernels, RaceOnlyThroughAtomics) {
    constexpr std::uint32_t op_load = 61, op_store = 62, op_atomic_load = 227, op_atomic_store = 228;
    constexpr std::uint32_t volatile_access = 1;
    for (const detail::Kernel* kernel : kernels::all) {
        const Module module(*kernel, Reconvergence::none);
        for (const auto& [operation, mask_at] : {std::pair(op_load, 4U), std::pair(op_store, 3U)}) {
            for (const auto access : instructions_of(module, operation))
                ASSERT_FALSE(access.size() > mask_at && (access[mask_at] & volatile_access)) << kernel->name;
        }
    }
    const Module racing(kernels::resolve_segments, Reconvergence::none);
    EXPECT_FALSE(instructions_of(racing, op_atomic_load).empty());
    EXPECT_FALSE(instructions_of(racing, op_atomic_store).empty());
}

TEST(VulkanLoader, IsSoughtWhereEachSystemKeepsIt) {
    using detail::vulkan::loader_places;
    using detail::vulkan::System;
    EXPECT_THAT(loader_places(System::android, nullptr), testing::ElementsAre("libvulkan.so"));
    EXPECT_THAT(loader_places(System::apple, "/sdk"),
                testing::IsSupersetOf({"libvulkan.1.dylib", "/sdk/lib/libvulkan.1.dylib",
                                       "/opt/homebrew/lib/libvulkan.1.dylib", "libMoltenVK.dylib"}));
    // A relative folder would load code from wherever the program was started.
    EXPECT_EQ(loader_places(System::apple, "sdk"), loader_places(System::apple, nullptr));
}

}  // namespace
}  // namespace zlane::test
