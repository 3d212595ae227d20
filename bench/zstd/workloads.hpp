// Batches to decode: the standard ones, cut from a corpus, or the files of a folder.
#pragma once

#include <memory>

#include "bench.hpp"

namespace zlane::bench {

using Data = std::vector<std::uint8_t>;

struct Frame {
    Data compressed;
    Data content;
};

/// Items lie end to end, in the input and in the output. A frame that repeats has a new address each time.
struct Workload {
    std::string name;
    std::vector<std::shared_ptr<const Frame>> items;
    bool from_host = false;  ///< The upload from pinned memory is timed too.
    bool has_checksums = false;
    Data dictionary{};

    [[nodiscard]] Data joined_input() const;
    [[nodiscard]] std::uint64_t input_bytes() const;
    [[nodiscard]] std::uint64_t output_bytes() const;

    /// The items, with the input and the output at these addresses.
    [[nodiscard]] std::vector<Item> place(Address input, Address output) const;
};

/// These two make them one at a time, as each takes gigabytes. The report is told of any that the corpus
/// has no set for.
void for_each_standard_workload(const Options& options, Report& report,
                                const std::function<void(const Workload&)>& use);
void for_each_swept_workload(const Options& options, const std::function<void(const Workload&)>& use);
Workload folder_workload(const Options& options);

}  // namespace zlane::bench
