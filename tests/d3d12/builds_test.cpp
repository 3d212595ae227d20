// Which build of the kernels each kind of Direct3D 12 device gets. It needs no device.
#include <gtest/gtest.h>

#include "backends/d3d12/capabilities.hpp"

namespace zlane::test {
namespace {

using detail::d3d12::Build;
using detail::d3d12::Features;

constexpr std::array<Build, 6> d3d12_builds{{{detail::amd_tuning, 32},
                                             {detail::amd_tuning, 32, true},
                                             {detail::nvidia_tuning, 32},
                                             {detail::intel_tuning, 8},
                                             {detail::intel_tuning, 8, true},
                                             {detail::other_tuning, 4}}};

std::string build_for(const detail::VendorTuning& vendor, std::uint32_t model, std::uint32_t fewest,
                      std::uint32_t most) {
    const auto choice = choose_build(d3d12_builds, Features{model, 3, true, true, fewest, most}, vendor);
    const Build& build = d3d12_builds.at(choice.build);
    return choice.wave_problem + build.tuning.name + ("-" + std::to_string(build.wave_size)) +
           (build.pinned ? "-pinned" : "");
}

TEST(D3d12Builds, EachDeviceGetsItsVendorsOrTheWidestThatRuns) {
    EXPECT_EQ(build_for(detail::nvidia_tuning, 0x66, 32, 32), "nvidia-32");
    EXPECT_EQ(build_for(detail::amd_tuning, 0x66, 32, 64), "amd-32-pinned");
    EXPECT_EQ(build_for(detail::amd_tuning, 0x65, 32, 64), "amd-32");
    EXPECT_EQ(build_for(detail::amd_tuning, 0x66, 64, 64), "amd-32");
    EXPECT_EQ(build_for(detail::intel_tuning, 0x66, 8, 32), "intel-8-pinned");
    EXPECT_EQ(build_for(detail::intel_tuning, 0x66, 16, 32), "intel-8");
    EXPECT_EQ(build_for(detail::other_tuning, 0x66, 64, 128), "amd-32");
    EXPECT_EQ(build_for(detail::other_tuning, 0x62, 4, 4), "other-4");
}

TEST(D3d12Builds, WhatIsMissingIsNamed) {
    const Features narrow{0x60, 3, true, true, 4, 4};
    EXPECT_EQ(missing_from(narrow), "");
    EXPECT_EQ(missing_from(Features{0x51, 2}),
              "it lacks shader model 6.0, 64-bit integers (Int64ShaderOps), resource binding tier 3");
    EXPECT_EQ(choose_build(std::span(d3d12_builds).first(3), narrow, detail::other_tuning).wave_problem,
              "this build of zlane has no kernels for waves of 4 lanes: see ZLANE_D3D12_BUILDS");
}

}  // namespace
}  // namespace zlane::test
