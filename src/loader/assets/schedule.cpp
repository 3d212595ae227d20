#include "loader/assets/schedule.hpp"

#include "runtime/listing.hpp"
#include "zstd/budget.hpp"

namespace zlane::loading {

using namespace dialect;

namespace {

/// Adds the block that the walk has just read to a slice, which starts after the asset's recorded blocks.
void add_to_slice(Demand& slice, const PendingAsset& asset, const Walk& walk, bool verify_checksums) {
    slice.add_block(walk, asset.density, verify_checksums);
    if (asset.recorded_blocks + slice.blocks == asset.whole.blocks) slice.unshuffled = asset.whole.unshuffled;
}

}  // namespace

Schedule::Schedule(const detail::Traits& traits, const AssetLoaderOptions& options, const PendingAsset& first,
                   double seconds, std::uint64_t content_bytes)
    : traits_(traits),
      room_(zstd::room_within(options.scratch_bytes)),
      verify_checksums_(options.verify_checksums),
      whole_{seconds, content_bytes} {
    Demand least = first.whole;
    if (Walk walk = first.walk; least.blocks > 1 && next_block(walk)) {
        least = {};
        add_to_slice(least, first, walk, verify_checksums_);
    }
    // Most of one block's time is latency that others share. So where the budget cannot be kept, a little
    // more than the least does far more work.
    constexpr double overrun = 1.25;
    if (modelled_seconds(least) > seconds) whole_.seconds = overrun * modelled_seconds(least);
    whole_.content = max(whole_.content, least.content);
    left_ = whole_;
}

Step Schedule::next(const RankedAssets& ready) {
    const AssetPointer& first = ready.begin()->second;
    Step step = needs_slices(*first) ? slice_of(first) : batch_from(ready);
    left_.seconds -= modelled_seconds(step.demand);
    left_.content -= step.demand.content;
    return step;
}

bool Schedule::fits(const Demand& demand, const Allowance& allowance) const {
    return demand.items <= room_.items && demand.blocks <= room_.blocks && demand.pool <= room_.pool_bytes &&
           demand.content <= min(room_.output_bytes, allowance.content) &&
           modelled_seconds(demand) <= allowance.seconds;
}

bool Schedule::needs_slices(const PendingAsset& asset) const {
    return asset.recorded_blocks != 0 || (asset.whole.blocks > 1 && !fits(asset.whole, whole_));
}

Step Schedule::slice_of(const AssetPointer& asset) const {
    Step step{.is_slice = true, .walk_after = asset->walk};
    Demand more{.items = 1};
    for (Walk walk = asset->walk; next_block(walk);) {
        add_to_slice(more, *asset, walk, verify_checksums_);
        if (!fits(more, left_)) break;
        step.demand = more;
        step.walk_after = walk;
    }
    if (step.demand.blocks != 0) step.assets = {asset};
    step.extents = {{asset->input}, {asset->output}};
    return step;
}

Step Schedule::batch_from(const RankedAssets& ready) const {
    constexpr uint other_slots = 4;  // The table, the scratch, and the two buffers of the dictionaries.
    detail::Listing listing(traits_, other_slots);
    Step step;
    for (const auto& [rank, asset] : ready) {
        Demand more = step.demand;
        more.add_item(asset->whole);
        if (asset->recorded_blocks != 0 || !fits(more, left_) ||
            !listing.try_add({asset->input, asset->output}))
            break;
        step.demand = more;
        step.assets.push_back(asset);
    }
    step.extents = listing.extents();
    return step;
}

}  // namespace zlane::loading
