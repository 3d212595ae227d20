// The table of what differs from one vendor's GPUs to another's. No row can change a result.
// docs/tuning.md says where each row's figures come from.
#pragma once

#include <array>
#include <cstdint>

namespace zlane::detail {

/// A row. The defaults were measured on an H100.
struct VendorTuning {
    const char* name = "other";
    std::uint32_t vendor_id = 0;  ///< On the PCI bus.

    /// Of the sizes that the device offers, the nearest is used.
    std::uint32_t wave_size = 32;
    /// Whether groups wait for each other without bound, on a device that is known to allow it.
    bool uses_forward_progress = true;
    /// Whether Vulkan kernels spell collectives in the way that NVIDIA's driver compiles best.
    bool nvidia_forms = false;
};

inline constexpr VendorTuning nvidia_tuning{.name = "nvidia", .vendor_id = 0x10DE, .nvidia_forms = true};

inline constexpr VendorTuning amd_tuning{.name = "amd", .vendor_id = 0x1002, .uses_forward_progress = false};

inline constexpr VendorTuning intel_tuning{
    .name = "intel", .vendor_id = 0x8086, .wave_size = 8, .uses_forward_progress = false};

inline constexpr VendorTuning other_tuning{};

inline constexpr std::array vendor_tunings{nvidia_tuning, amd_tuning, intel_tuning, other_tuning};

}  // namespace zlane::detail
