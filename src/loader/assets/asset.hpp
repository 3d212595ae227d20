// An asset on its way: waiting, read into a parcel, recorded, and finished.
#pragma once

#include <atomic>
#include <map>

#include "loader/assets/pace.hpp"
#include "zlane/asset_loader.hpp"

namespace zlane::loading {

/// The memory of assets that were read together. It goes back to the pool with the last of them.
struct Parcel {
    Buffer pinned;  ///< Their inputs, end to end.
    /// The same at the same offsets, unless the device reads the host's memory. Then what their slices and
    /// shuffles need.
    Buffer on_device;
};

/// Lower goes first: the priority, negated, and the ID.
using Rank = std::pair<std::int64_t, std::uint64_t>;

struct PendingAsset {
    PendingAsset(Asset submitted, std::uint64_t number) : asset(std::move(submitted)), id(number) {}

    [[nodiscard]] Rank rank() const { return {-std::int64_t{asset.priority}, id}; }

    const Asset asset;
    const std::uint64_t id;
    std::atomic<bool> cancelled{false};

    // The reader sets these, before it hands the asset over.
    std::optional<ByteRange> range;  ///< In its file, or as addresses.
    Status status;                   ///< A failure here means that no work is recorded for it.
    std::shared_ptr<Parcel> parcel;
    Span pinned;
    Span input;   ///< Where the decoder reads it.
    Span output;  ///< The destination, or room for content that is still shuffled.
    Address state = 0;
    Demand whole;
    Density density;
    dialect::Walk walk{};  ///< Over the pinned bytes, up to the first block that is not recorded.

    // The rest is the engine's thread's.
    std::uint64_t recorded_blocks = 0;
    std::uint64_t uploaded_bytes = 0;
    std::uint64_t steps_in_flight = 0;
    bool is_recorded = false;  ///< No more work will be.
    ItemResult result{Code::unfinished};
};

using AssetPointer = std::shared_ptr<PendingAsset>;
using RankedAssets = std::map<Rank, AssetPointer>;

}  // namespace zlane::loading
