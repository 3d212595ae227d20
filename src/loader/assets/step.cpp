#include "loader/assets/step.hpp"

#include <algorithm>
#include <bit>

#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/listing.hpp"
#include "zstd/request.hpp"

namespace zlane::loading {
namespace {

using namespace dialect;

/// How much of the asset's input must be on the device. A slice reads the header after its last block, to see
/// whether the item has ended, so it gets one block more than it decodes.
u64 input_needed(const Step& step, const PendingAsset& asset) {
    if (step.completes()) return asset.pinned.size;
    Walk next = step.walk_after;
    next_block(next);
    return asset.pinned.size - (next.end - next.at);
}

/// Neighbours in a parcel share a copy.
Status record_uploads(Commands& commands, const Step& step) {
    const Parcel* parcel = nullptr;
    u64 start = 0;
    u64 stop = 0;
    const auto flush = [&] {
        if (start == stop) return Status();
        return commands.copy(parcel->on_device.span().subspan(start),
                             parcel->pinned.span().subspan(start, stop - start));
    };
    for (const AssetPointer& asset : step.assets) {
        if (asset->input.address == asset->pinned.address) continue;
        const u64 offset = asset->pinned.address - asset->parcel->pinned.address();
        if (asset->parcel.get() != parcel || offset + asset->uploaded_bytes != stop) {
            ZLANE_TRY(flush());
            parcel = asset->parcel.get();
            start = offset + asset->uploaded_bytes;
        }
        stop = offset + detail::round_up(input_needed(step, *asset), 16);
    }
    return flush();
}

zstd::Capacity capacity_for(const Step& step, u64 scratch_bytes) {
    const Demand& demand = step.demand;
    return {.items = uint(demand.items),
            .blocks = uint(demand.blocks),
            .pool_bytes = detail::round_up(demand.pool, 128),
            .input_bytes = demand.input,
            .output_bytes = demand.content,
            .largest_output = demand.largest_content,
            .scratch_budget = scratch_bytes,
            .is_slice = step.is_slice};
}

/// One operation for each kind of shuffle. Their entries start at `offset` in the step's table.
Status record_unshuffling(Commands& commands, const Step& step, u64 offset) {
    const auto kind = [](const PendingAsset* asset) {
        return std::pair(asset->asset.shuffle, asset->asset.element_bytes);
    };
    std::vector<const PendingAsset*> shuffled;
    for (const AssetPointer& asset : step.assets) {
        if (asset->asset.shuffle != Shuffle::none) shuffled.push_back(asset.get());
    }
    std::ranges::sort(shuffled, {}, kind);
    auto* table = &object_at<ShuffledItem>(address_of(step.table.data()) + offset);
    for (std::size_t first = 0, end = 0; first < shuffled.size(); first = end) {
        detail::Listing listing(detail::Access::recording(commands).backend().traits, 1);
        u64 largest = 0;
        for (; end < shuffled.size() && kind(shuffled[end]) == kind(shuffled[first]); ++end) {
            const Span content = shuffled[end]->output;
            const Span destination = shuffled[end]->asset.destination.subspan(0, content.size);
            if (!listing.try_add({content, destination})) break;
            table[end] = {content.address, destination.address, content.size};
            largest = max(largest, content.size);
        }
        const Asset& model = shuffled[first]->asset;
        ZLANE_TRY(
            unshuffle(commands, {step.table.address() + offset + first * sizeof(ShuffledItem), end - first,
                                 model.shuffle, model.element_bytes, largest, &listing.extents()}));
    }
    return {};
}

}  // namespace

Status Step::download_results() {
    for (; !downloads.empty(); downloads.pop_back()) ZLANE_TRY(downloads.back()());
    return {};
}

Status record_step(const Device& device, Commands& commands, Step& step, Span scratch,
                   const DecodeOptions& options) {
    const std::size_t count = step.assets.size();
    const u64 items_at = count * sizeof(ItemResult);
    const u64 shuffles_at = items_at + count * sizeof(Item);
    // In few sizes, so that the pool soon has them all.
    auto table = device.allocate_pooled(
        std::bit_ceil(max(shuffles_at + count * sizeof(ShuffledItem), u64(64) << 10)), Memory::host);
    ZLANE_TRY(table);
    step.table = std::move(*table);
    auto* results = static_cast<ItemResult*>(step.table.data());
    auto* items = &object_at<Item>(address_of(results) + items_at);
    for (const AssetPointer& asset : step.assets) {
        *results++ = {Code::unfinished};
        *items++ = {asset->input.address, asset->input.size, asset->output.address, asset->output.size};
    }

    PendingAsset& first = *step.assets[0];
    detail::Recording& recording = detail::Access::recording(commands);
    const detail::Recording::HostMemoryScope pinned_memory(recording, step.downloads);
    ZLANE_TRY(record_uploads(commands, step));
    ZLANE_TRY(
        zstd::record(recording,
                     {.batch = {step.table.address() + items_at, step.table.address(), count, &step.extents},
                      .capacity = capacity_for(step, scratch.size),
                      .scratch = scratch,
                      .slice = {first.state, first.recorded_blocks == 0}},
                     options));
    const bool completes = step.completes();
    if (completes) ZLANE_TRY(record_unshuffling(commands, step, shuffles_at));

    if (step.is_slice) {
        first.uploaded_bytes = detail::round_up(input_needed(step, first), 16);
        first.recorded_blocks += step.demand.blocks;
        first.walk = step.walk_after;
    }
    for (const AssetPointer& asset : step.assets) {
        asset->is_recorded = completes;
        ++asset->steps_in_flight;
    }
    return {};
}

}  // namespace zlane::loading
