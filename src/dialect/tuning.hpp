// The table of what differs from one vendor's GPUs to another's. No row can change a result.
// docs/tuning.md says where each row's figures come from. nvcc reads this too, as C++17.
#pragma once

#include <array>
#include <cstdint>

namespace zlane::detail {

/// A row. The defaults were measured on an H100. Kernels read the columns that tuning_columns.h lists.
struct VendorTuning {
    const char* name = "other";
    std::uint32_t vendor_id = 0;  ///< On the PCI bus.

    /// Of the sizes that the device offers, the nearest is used.
    std::uint32_t wave_size = 32;
    /// Whether groups wait for each other without bound, on a device that is known to allow it.
    bool uses_forward_progress = true;
    /// Whether Vulkan kernels spell collectives in the way that NVIDIA's driver compiles best.
    bool nvidia_forms = false;

    // Scans and compaction. The sort's look-back has the same patience.

    /// How often a group looks at an earlier tile that is pending, before it does that tile's sums itself.
    /// A healthy GPU needs a few looks, and giving up early only adds traffic.
    std::uint32_t patience = 48;
    /// Up to this many tiles go to groups by their index. Handing out tickets would take a tenth of the time.
    std::uint32_t unticketed_tiles = 512;
    /// How far ahead groups prefetch: enough for the data to arrive, and so near that it is still cached.
    std::uint32_t tiles_ahead = 160;
    /// Up to these sizes a launch costs more than each group's reading all that comes before its tile.
    std::uint32_t short_scan_bytes = 256 * 1024;
    std::uint32_t short_flag_bytes = 128 * 1024;

    // The entropy stages. An instruction costs the same however few lanes have a block, which favours many
    // blocks in a group; but each block takes shared memory, which limits the groups that are resident.

    std::uint32_t literal_blocks = 8;          ///< In a group: 1 to 8.
    std::uint32_t sequence_blocks = 32;        ///< The most in a group: 1 to 32.
    std::uint32_t small_sequence_blocks = 32;  ///< Likewise, of blocks with small tables.
    /// The most shared memory that a group for sequences takes. An H100's multiprocessor holds three.
    std::uint32_t sequence_shared_bytes = 75 * 1024;
    /// About how many threads an entropy group's shared memory keeps from being resident. It sizes the grid.
    std::uint32_t entropy_footprint = 256;
    /// One block for every this many of the device's threads may get a whole group for its sequences.
    std::uint32_t long_sequence_footprint = 512;
    /// 1 if a lane holds a vector back until it can store a whole sector of the cache; else 0.
    std::uint32_t pairs_stores = 1;

    // Executing sequences.

    /// Bytes that each lane writes of a tile, for three registers each: 1 to 8.
    std::uint32_t execute_rows = 8;
    /// What a group executes of its frame at a time, in shared memory: a power of two from 1 to 16 KiB.
    std::uint32_t slab_bytes = 16384;
    /// A wave asks whether to hand its frame over at each multiple of this power of two, which costs it a
    /// seek. With 0 it keeps its frame.
    std::uint32_t hand_over_bytes = 32 * 1024;
    std::uint32_t group_speedup = 3;     ///< How many times as fast as a wave a group executes one frame.
    std::uint32_t in_order_speedup = 3;  ///< Likewise waves against a chase, if their frames fill the device.
    /// While one wave executes a segment, a chase does one for every this many of the device's threads.
    std::uint32_t chase_threads = 512;
    /// How many threads a group of resolve_segments counts as. With half the groups that would fit, more of
    /// the cells that they point to are already resolved.
    std::uint32_t resolve_footprint = 256;

    // The sort. Memory is slow to take short runs of stores, so a thread holds as many keys as its registers
    // allow, unless shared memory allows fewer.

    std::uint32_t sort_words = 88;  ///< The most words of keys and values that a thread holds: 4 or more.
    std::uint32_t sort_narrow_rows = 48;  ///< The most keys of 32 bits: up to 48.
    std::uint32_t sort_wide_rows = 32;    ///< The most of 64 bits: likewise.
    /// The most of 32 bits with no values, where a group has at most 48 KiB. There a third resident group
    /// gains more than longer tiles do, and it takes at most 80 registers a thread.
    std::uint32_t sort_scarce_rows = 20;
    /// The most waves of a group that hold keys. Each takes 1 KiB of shared memory, and a register.
    std::uint32_t sort_waves = 8;
};

/// CUDA's kernels are compiled with this one.
inline constexpr VendorTuning nvidia_tuning = [] {
    VendorTuning row{"nvidia", 0x10DE};
    row.nvidia_forms = true;
    return row;
}();

/// What WebGPU makes of a row. There each access takes more instructions. On an H100 the sort then gains
/// from a fourth resident group, and two of the decoder's refinements cost more than they gain.
constexpr VendorTuning for_webgpu(VendorTuning row) {
    row.pairs_stores = 0;
    row.hand_over_bytes = 0;
    row.sort_scarce_rows = 12;
    return row;
}

/// Direct3D 12 gives a group 32 KiB. An H100 holds only two groups of that size, but four of under 24 KiB.
/// The rest is as on WebGPU. All of it was measured through Vulkan.
inline constexpr VendorTuning nvidia_d3d12_tuning = [] {
    VendorTuning row = nvidia_tuning;
    row.sequence_blocks = 7;
    row.pairs_stores = 0;
    row.hand_over_bytes = 0;
    row.sort_scarce_rows = 12;
    return row;
}();

/// RDNA 2 has 128 KiB of shared memory for four SIMDs, so a wave may take 8 KiB if each SIMD is to have four.
inline constexpr VendorTuning amd_tuning = [] {
    VendorTuning row{"amd", 0x1002};
    row.uses_forward_progress = false;
    row.literal_blocks = 4;
    row.sequence_blocks = 5;
    row.small_sequence_blocks = 12;
    row.sort_words = 26;
    return row;
}();

/// A wave has 4 KiB of registers whatever its size, so only the narrowest leaves a lane enough.
inline constexpr VendorTuning intel_tuning = [] {
    VendorTuning row{"intel", 0x8086};
    row.wave_size = 8;
    row.uses_forward_progress = false;
    row.execute_rows = 5;
    row.sort_words = 24;
    row.sort_narrow_rows = 12;
    row.sort_wide_rows = 12;
    row.sort_scarce_rows = 12;
    row.sort_waves = 16;
    return row;
}();

inline constexpr VendorTuning other_tuning{};

inline constexpr std::array vendor_tunings{nvidia_tuning, amd_tuning, intel_tuning, other_tuning};

}  // namespace zlane::detail
