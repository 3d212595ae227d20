// What a device can run, and which build of the kernels suits it. It needs nothing of Direct3D.
#pragma once

#include <span>

#include "runtime/backend.hpp"

namespace zlane::detail::d3d12 {

/// One compilation of all the kernels: see tools/lowering/dxil.py.
struct Build {
    VendorTuning tuning;
    std::uint32_t wave_size = 0;
    bool pinned = false;  ///< It asks for that wave size. Otherwise it runs at any that is not smaller.
};

/// What the driver reports.
struct Features {
    std::uint32_t shader_model = 0;  ///< 0x66 is 6.6.
    std::uint32_t binding_tier = 0;
    bool wide_integers = false;
    bool waves = false;
    std::uint32_t fewest_lanes = 0;
    std::uint32_t most_lanes = 0;
};

/// All that keeps the device from being opened; empty if nothing does.
std::string missing_from(const Features& device);

struct Choice {
    std::size_t build = 0;
    std::string wave_problem{};  ///< Why only that build's kernels without waves can run; empty if all can.
};

/// The build with the vendor's row and wave size, or else the widest that can run. A pinned one goes first.
Choice choose_build(std::span<const Build> builds, const Features& device, const VendorTuning& vendor);

/// A view's offsets have 32 bits. Qualcomm's drivers reach only 256 MiB through one.
std::uint64_t largest_view(std::uint32_t vendor_id);

}  // namespace zlane::detail::d3d12
