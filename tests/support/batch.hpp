// Running a batch with everything against it: odd addresses, guard bytes and dirty scratch.
#pragma once

#include "support/devices.hpp"
#include "zstd/pipeline.hpp"

namespace zlane::test {

struct Job {
    Data input;
    std::size_t capacity = 0;
};

struct Outcome {
    ItemResult result;
    Data content;  ///< Empty unless the status is `ok`.
};

enum class Strategy {
    automatic,  ///< Through the public API.
    by_waves,
    by_groups,
    chased,       ///< In stretches of a few segments.
    handed_over,  ///< By each of those three in turn, in a batch of at least three frames of like size.
};

struct Setup {
    Strategy strategy = Strategy::automatic;
    DecodeOptions options{};
    std::optional<Limits> limits{};  ///< Measured, if absent.
};

/// Limits that admit the jobs, and that take each one's capacity for the size of its content.
Limits measure_jobs(const std::vector<Job>& jobs);

/// Fails the test if a byte outside the items' outputs or the scratch changes.
/// Under ASan, so does reading one.
std::vector<Outcome> run_batch(const Device& device, const std::vector<Job>& jobs, const Setup& setup = {});

/// Costs under which the decoder chooses the strategy for every frame that is large enough to have a choice.
/// The strategies also differ in how many blocks get a group for their sequences: none, a few, or all.
zstd::Tuning tuning_of(Strategy strategy, const Limits& limits);

/// The strategies that differ on this device.
std::vector<Strategy> strategies_of(const Device& device);

/// Whether the outcome is a success with just this content.
testing::AssertionResult decoded_to(const Outcome& outcome, const Data& content);

}  // namespace zlane::test
