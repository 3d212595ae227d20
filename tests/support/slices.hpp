// Decoding items in slices, with odd addresses, guard bytes, and a dirty state and scratch.
#pragma once

#include "support/batch.hpp"

namespace zlane::test {

struct SlicedJob {
    Job job;
    std::vector<std::uint32_t> slices;  ///< The blocks of each.
};

/// As many slices of that size as the item takes.
std::vector<std::uint32_t> even_slices(const Data& input, std::uint32_t blocks);

/// The jobs take turns, and share one scratch.
std::vector<Outcome> run_slices(const Device& device, const std::vector<SlicedJob>& jobs,
                                const DecodeOptions& options = {}, std::optional<std::uint64_t> budget = {});

/// Whether the two have the same result and the same content.
testing::AssertionResult same_outcome(const Outcome& found, const Outcome& expected);

}  // namespace zlane::test
