#include "backends/d3d12/capabilities.hpp"

#include <algorithm>
#include <string_view>
#include <tuple>

namespace zlane::detail::d3d12 {

std::string missing_from(const Features& device) {
    std::string missing;
    for (const auto& [has, feature] : {std::pair(device.shader_model >= 0x60, "shader model 6.0"),
                                       std::pair(device.wide_integers, "64-bit integers (Int64ShaderOps)"),
                                       std::pair(device.binding_tier >= 3, "resource binding tier 3")}) {
        if (!has) missing += (missing.empty() ? "it lacks " : ", ") + std::string(feature);
    }
    return missing;
}

Choice choose_build(std::span<const Build> builds, const Features& device, const VendorTuning& vendor) {
    const auto can_run = [&](const Build& build) {
        if (!build.pinned) return build.wave_size <= device.fewest_lanes;
        return device.shader_model >= 0x66 && device.fewest_lanes <= build.wave_size &&
               build.wave_size <= device.most_lanes;
    };
    const auto rank = [&](const Build& build) {
        const bool is_vendors =
            std::string_view(build.tuning.name) == vendor.name && build.wave_size == vendor.wave_size;
        return std::tuple(can_run(build), is_vendors, build.wave_size, build.pinned);
    };
    const auto best = std::ranges::max_element(builds, {}, rank);
    Choice choice{std::size_t(best - builds.begin())};
    if (!device.waves) {
        choice.wave_problem = "it lacks wave operations (WaveOps)";
    } else if (!can_run(*best)) {
        choice.wave_problem = "this build of zlane has no kernels for waves of " +
                              std::to_string(device.fewest_lanes) + " lanes: see ZLANE_D3D12_BUILDS";
    }
    return choice;
}

std::uint64_t largest_view(std::uint32_t vendor_id) {
    constexpr std::uint32_t qualcomm = 0x4D4F4351;  // "QCOM", as ACPI names it.
    return vendor_id == qualcomm ? 256 << 20 : (std::uint64_t{1} << 32) - (64 << 10);
}

}  // namespace zlane::detail::d3d12
