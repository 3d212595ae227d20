// Choosing the steps of one frame, strictly in order of rank, within its budget and the scratch.
#pragma once

#include "loader/assets/step.hpp"
#include "runtime/backend.hpp"
#include "zstd/limits.hpp"

namespace zlane::loading {

class Schedule {
public:
    /// `first` is the most urgent asset. `seconds` are the model's.
    Schedule(const detail::Traits& traits, const AssetLoaderOptions& options, const PendingAsset& first,
             double seconds, std::uint64_t content_bytes);

    /// The next step, from the front of `ready`. It has no assets if the frame is full.
    Step next(const RankedAssets& ready);

private:
    struct Allowance {
        double seconds;
        std::uint64_t content;
    };

    [[nodiscard]] bool fits(const Demand& demand, const Allowance& allowance) const;
    [[nodiscard]] bool needs_slices(const PendingAsset& asset) const;
    [[nodiscard]] Step slice_of(const AssetPointer& asset) const;
    [[nodiscard]] Step batch_from(const RankedAssets& ready) const;

    const detail::Traits& traits_;
    const zstd::Capacity room_;
    const bool verify_checksums_;
    Allowance whole_;
    Allowance left_;
};

}  // namespace zlane::loading
