// One call of the decoder for an asset loader: a batch of whole assets, or a slice of one.
#pragma once

#include "loader/assets/asset.hpp"
#include "runtime/backend.hpp"

namespace zlane::loading {

struct Step {
    std::vector<AssetPointer> assets{};
    Demand demand{};
    Extents extents{};
    bool is_slice = false;
    dialect::Walk walk_after{};  ///< For a slice.
    Buffer table{};              ///< Pinned: for each asset its result, then its item, then its unshuffling.
    detail::Downloads downloads{};  ///< Empty unless the results need a call to reach the table.

    /// Whether it has the last block of its assets.
    [[nodiscard]] bool completes() const {
        return !is_slice || assets[0]->recorded_blocks + demand.blocks == assets[0]->whole.blocks;
    }

    /// Once the work has ended, this brings its results to the host.
    Status download_results();

    /// After `download_results`.
    [[nodiscard]] const ItemResult& result(std::size_t index) const {
        return static_cast<const ItemResult*>(table.data())[index];
    }
};

/// Appends the step's uploads, decoding and unshuffling, and notes in its assets how far they have come.
Status record_step(const Device& device, Commands& commands, Step& step, Span scratch,
                   const DecodeOptions& options);

}  // namespace zlane::loading
