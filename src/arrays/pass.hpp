// Some of a read's chunks, on their way from pinned memory to the destination.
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
    /// `window` holds the gathered bytes of the chunks.
    Pass(const Reading& reading, std::span<Located> chunks, Buffer window)
        : reading_(reading), chunks_(chunks), window_(std::move(window)) {}
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();  ///< If it has been started, cancels it and waits.

    /// Does it all on this thread, which calls `should_stop`. What comes back is about the device.
    Status run(std::function<bool()> should_stop = {});

    /// Has one of the device's threads run it.
    void start();
    [[nodiscard]] std::future<Status>& outcome() { return outcome_; }

private:
    std::vector<Recipe> read_recipes();
    Status plan(const std::vector<Recipe>& recipes);
    Status decode();
    void add_boxes();
    Status finish();

    const Reading& reading_;
    const std::span<Located> chunks_;
    const Buffer window_;
    Buffer workspace_;              ///< For content that is still shuffled, or is not in its place.
    std::vector<Address> content_;  ///< Where each chunk is once it is unshuffled.
    Steps steps_;
    loading::Controls controls_;
    std::future<Status> outcome_;
};

}  // namespace zlane::arrays
