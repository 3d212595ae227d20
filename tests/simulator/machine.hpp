// Runs one dispatch: a few groups at a time, their lanes in random order.
#pragma once

#include <memory>
#include <random>
#include <string>
#include <vector>

#include "simulator/lanes.hpp"

namespace zlane::simulator {

struct Config {
    std::uint32_t wave_size = 32;
    std::uint32_t resident_groups = 3;
    std::uint32_t max_groups = 65535;
    std::uint32_t seed = 1;
    bool forward_progress = true;  ///< What the device claims.
    bool waves = true;             ///< If not, a wave operation is a fault.
    bool indirect = true;          ///< As on Vulkan. If not, as on CUDA.
    /// In each dispatch, the lane that makes the first atomic operation stops until no other can run.
    bool hold_back = false;
    /// If not 0, a lane stops in the same way at about one in so many of its relaxed stores of a word.
    std::uint32_t stall_odds = 0;
    std::uint32_t shared_bytes = 32 << 10;  ///< By default, the least that GPUs commonly have.
    detail::VendorTuning tuning{};
};

/// Returns what went wrong, or nothing.
std::string run_dispatch(const Config& config, std::minstd_rand& random, const KernelEntry& kernel,
                         std::uint32_t groups, const void* arguments);

}  // namespace zlane::simulator
