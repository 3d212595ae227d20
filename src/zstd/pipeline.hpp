// The decoder on a device that runs kernels: its scratch, and the order of its stages.
#pragma once

#include "runtime/recording.hpp"
#include "zstd/request.hpp"

namespace zlane::zstd {

/// None of this can change a result.
struct Tuning {
    /// How much of the output a chase takes at a time, in 4 KiB segments.
    /// It costs four times that in scratch.
    std::uint32_t stretch_segments = 16384;
    /// A wave, or a group, executes one segment in the time that the whole device chases this many.
    std::uint32_t wave_cost = 0;
    std::uint32_t group_cost = 0;
    /// A stretch may exceed `stretch_segments` a little, to spare a last one that is nearly empty. It never
    /// exceeds this.
    std::uint64_t most_stretch_segments = UINT64_MAX;
    /// The most blocks whose sequences get a group each.
    std::uint32_t long_blocks = 0;
};

Tuning tuning_for(const detail::Backend& backend);

Status prepare_pipeline(detail::Backend& backend, bool with_presets);

std::uint64_t pipeline_scratch_bytes(const detail::Backend& backend, const Capacity& capacity,
                                     const Tuning& tuning);

Status record_pipeline(detail::Recording& recording, const Request& request, const Tuning& tuning);

}  // namespace zlane::zstd
