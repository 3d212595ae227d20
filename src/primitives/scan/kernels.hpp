// The scan's kernels for one kind of sum. A program links those of the kinds that its code names.
#pragma once

#include "kernel_list.hpp"

namespace zlane::detail {

/// The first three are all that `reduce_then_scan` needs on a device with waves.
struct ScanKernels {
    const Kernel* serially;
    const Kernel* reduce;
    const Kernel* tiles;
    const Kernel* looking_back = nullptr;
    const Kernel* level = nullptr;
    const Kernel* summing_prefix = nullptr;  ///< Only sums of integers have it.
};

#define ZLANE_SCAN_KERNELS(variant)                                                                      \
    &kernels::scan_serially_##variant, &kernels::reduce_tiles_##variant, &kernels::scan_tiles_##variant, \
        &kernels::scan_looking_back_##variant, &kernels::scan_level_##variant

inline constexpr ScanKernels sums_of_u32{ZLANE_SCAN_KERNELS(u32), &kernels::scan_short_u32};
inline constexpr ScanKernels sums_of_u64{ZLANE_SCAN_KERNELS(u64), &kernels::scan_short_u64};
inline constexpr ScanKernels sums_of_f32{ZLANE_SCAN_KERNELS(f32)};
inline constexpr ScanKernels maxima_of_32{ZLANE_SCAN_KERNELS(max32)};
inline constexpr ScanKernels maxima_of_64{ZLANE_SCAN_KERNELS(max64)};

#undef ZLANE_SCAN_KERNELS

}  // namespace zlane::detail
