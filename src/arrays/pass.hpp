// A pass: some of a read's chunks, on their way from pinned memory to the destination. It reads their
// recipes, decodes their frames as one load, undoes their shuffles, and copies each chunk's selected box to
// its place.
#pragma once

#include <future>

#include "arrays/gather.hpp"
#include "arrays/grid.hpp"
#include "arrays/steps.hpp"
#include "loader/job.hpp"

namespace zlane::arrays {

/// What the passes of a read share.
struct Reading {
    const Device& device;
    const ArrayRead& read;
    const Grid& grid;
    ChunkFormat format;
    loading::Budget budget;
};

class Pass {
public:
    /// `gathered` holds the gathered bytes of the chunks.
    Pass(const Reading& reading, std::span<Located> chunks, Buffer gathered)
        : reading_(reading), chunks_(chunks), gathered_(std::move(gathered)) {}
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();  ///< If it has been started, cancels it and waits.

    /// Runs the pass on this thread, which calls `should_stop`. A bad chunk fails in `chunks`, and does not
    /// fail the call.
    Status run(std::function<bool()> should_stop = {});

    /// Has one of the device's planners run it.
    void start();
    [[nodiscard]] std::future<Status>& outcome() { return outcome_; }

private:
    std::vector<Recipe> read_recipes();
    Status plan(const std::vector<Recipe>& recipes);
    Status decode();
    void add_boxes();
    Status unshuffle_and_place();

    const Reading& reading_;
    const std::span<Located> chunks_;
    const Buffer gathered_;
    Buffer intermediate_;           ///< Holds content that is still shuffled, or is not in its place.
    std::vector<Address> content_;  ///< Where each chunk is once it is unshuffled.
    Steps steps_;
    loading::Controls controls_;
    std::future<Status> outcome_;
};

}  // namespace zlane::arrays
