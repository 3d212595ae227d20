#include "zstd/budget.hpp"

#include <algorithm>

#include "runtime/scratch.hpp"
#include "runtime/try.hpp"
#include "zlane/slices.hpp"
#include "zstd/pipeline.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

constexpr u64 stretch_segment_bytes = sizeof(uint) * SEGMENT_BYTES;
constexpr u64 least_stretch_segments = 16;
constexpr u64 most_slices = 4096;  ///< Each is about fifty dispatches, whether or not it finds work.

struct Spending {
    Tuning tuning;
    Capacity capacity;  ///< Of the batch, or of its first slice.
    u64 slices = 0;     ///< 0 for one piece.
};

/// Gives the stretch what the rest leaves of the budget. Nothing if that is too little to be worth it.
std::optional<Tuning> shorten_stretch(const detail::Backend& backend, const Capacity& capacity, u64 budget) {
    Tuning tuning = tuning_for(backend);
    if (pipeline_scratch_bytes(backend, capacity, tuning) <= budget) return tuning;
    tuning.most_stretch_segments = 1;
    const u64 least = pipeline_scratch_bytes(backend, capacity, tuning);
    if (least > budget) return {};
    tuning.most_stretch_segments += (budget - least) / stretch_segment_bytes;
    if (tuning.most_stretch_segments < max(budget / 8 / stretch_segment_bytes, least_stretch_segments))
        return {};
    return tuning;
}

/// Every slice but the last is full: of items, of blocks, or of pool to within one block's need.
u64 slices_needed(const Capacity& batch, const Capacity& slice) {
    const auto filled = [](u64 total, u64 room, u64 sure) { return total <= room ? 0 : (total - 1) / sure; };
    return 1 + filled(batch.items, slice.items, slice.items) +
           filled(batch.blocks, slice.blocks, slice.blocks) +
           filled(batch.pool_bytes, slice.pool_bytes, slice.pool_bytes - largest_block_pool);
}

/// Sets how much content the slice's stretches cover. Headers do not say how much it will have, and
/// covering the whole batch's in every slice would take too many dispatches. But where the data is uniform, a
/// batch that gets as far as its n-th slice has at most an n-th of its content in each. A frame that passes
/// this estimate is still decoded, by one group and so more slowly.
void expect_content(Capacity& slice, const Capacity& batch, u64 index) {
    const u64 likely = max(batch.output_bytes / (index + 1), 2 * slice.pool_bytes);
    slice.output_bytes = std::min({slice.output_bytes, batch.output_bytes, likely});
    slice.largest_output = min(batch.largest_output, slice.output_bytes);
}

std::optional<Spending> spend(const detail::Backend& backend, const Capacity& capacity, u64 budget) {
    if (const auto tuning = shorten_stretch(backend, capacity, budget)) return Spending{*tuning, capacity};
    if (capacity.is_slice || budget < least_sliced_budget) return {};
    Capacity slice = room_within(budget);
    slice.is_slice = true;
    slice.items = std::clamp(capacity.items, 1U, slice.items);
    slice.blocks = std::clamp(capacity.blocks, 1U, slice.blocks);
    expect_content(slice, capacity, 0);
    const u64 slices = slices_needed(capacity, slice);
    const auto tuning = shorten_stretch(backend, slice, budget - slice_state_bytes);
    if (!tuning || slices > most_slices) return {};
    return Spending{*tuning, slice, slices};
}

Status too_small(const detail::Backend& backend, const Capacity& capacity) {
    u64 refused = capacity.scratch_budget;
    u64 enough = pipeline_scratch_bytes(backend, capacity, tuning_for(backend));
    while (enough - refused > 1) {
        const u64 middle = refused + (enough - refused) / 2;
        (spend(backend, capacity, middle) ? enough : refused) = middle;
    }
    return budget_too_small(capacity.scratch_budget, enough);
}

}  // namespace

// The blocks and items take about a sixth of the budget, and the list of segments a sixteenth. That leaves
// the stretch a quarter.
Capacity room_within(std::uint64_t budget) {
    budget = min(budget, u64(1) << 34);
    const auto blocks = uint(budget / 2048);
    return {.items = blocks,
            .blocks = blocks,
            .pool_bytes = budget / 256 * 128,
            .output_bytes = 64 * budget,
            .largest_output = 64 * budget,
            .scratch_budget = budget};
}

Result<std::uint64_t> scratch_within_budget(const detail::Backend& backend, const Capacity& capacity) {
    if (!spend(backend, capacity, capacity.scratch_budget)) return too_small(backend, capacity);
    // All of the budget, even where a little less would do, so that it never falls as a limit grows.
    return min(pipeline_scratch_bytes(backend, capacity, tuning_for(backend)), capacity.scratch_budget);
}

Status record_within_budget(detail::Recording& recording, const Request& request) {
    const auto spending = spend(recording.backend(), request.capacity, request.capacity.scratch_budget);
    if (!spending) return too_small(recording.backend(), request.capacity);
    if (spending->slices == 0) return record_pipeline(recording, request, spending->tuning);

    detail::ScratchCarver carver(request.scratch);
    Request step = request;
    step.capacity = spending->capacity;
    step.slice.state = carver.take(slice_state_bytes).address;
    step.scratch = carver.take(pipeline_scratch_bytes(recording.backend(), step.capacity, spending->tuning));
    ZLANE_TRY(carver.check());
    for (u64 index = 0; index < spending->slices; ++index) {
        expect_content(step.capacity, request.capacity, index);
        step.slice.is_first = index == 0;
        if (index + 1 == spending->slices) step.slice.rest = Code::scratch_too_small;
        ZLANE_TRY(record_pipeline(recording, step, spending->tuning));
    }
    return {};
}

}  // namespace zlane::zstd
