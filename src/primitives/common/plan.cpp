#include "primitives/common/plan.hpp"

#include <algorithm>

#include "kernel_list.hpp"
#include "zlane/elements.hpp"

namespace zlane::detail {

using namespace dialect;

Plan::Plan(const Backend& backend, const Count& count, ScratchCarver& scratch)
    : backend_(backend), memory_(scratch.take(sizeof(DevicePlan))) {
    args_.count = argument_of(count);
    args_.plan = DevicePlanPointer(memory_.address);
    std::fill_n(args_.tile_sizes, PLAN_GRIDS, 1);
}

uint Plan::add_grid(u64 tile_size, uint max_groups) {
    args_.tile_sizes[grids_] = uint(min(tile_size, max_elements));
    args_.max_groups[grids_] = min(max_groups, backend_.traits.max_groups);
    return grids_++;
}

Levels Plan::add_levels(ScratchCarver& scratch, uint tile_size, uint sum_bytes) {
    Levels levels;
    for (u64 covered = tile_size;; covered *= tile_size) {  // The elements under one tile of the level.
        levels.top = add_grid(covered);
        if (max_tiles(levels.top) == 1) return levels;
        levels.tile_sums[levels.top] = scratch.take(u64(sum_bytes) * max_tiles(levels.top)).address;
    }
}

uint Plan::max_tiles(uint grid) const { return tiles_of(uint(args_.count.maximum), args_.tile_sizes[grid]); }

Address Plan::take_zeroed(ScratchCarver& scratch, uint fixed_words, uint words_per_tile) {
    args_.fixed_words = fixed_words;
    args_.words_per_tile = words_per_tile;
    args_.zeroed = scratch.take_array<uint>(fixed_words + u64(words_per_tile) * max_tiles());
    return args_.zeroed;
}

Address Plan::take_states(ScratchCarver& scratch) {
    return take_zeroed(scratch, LOOK_BACK_HEADER_WORDS, TILE_STATE_WORDS);
}

Count Plan::count_tile_words(uint words_per_tile) {
    args_.words_per_tile = words_per_tile;
    return Count::on_device(on_device() ? memory_.address + offsetof(DevicePlan, tile_words) : NULL_ADDRESS,
                            u64(words_per_tile) * max_tiles());
}

void Plan::record(Recording& recording) const {
    const bool zeroes = args_.fixed_words != 0;
    if (!on_device() && !zeroes) return;
    const u64 words = zeroes ? args_.fixed_words + u64(args_.words_per_tile) * max_tiles() : 1;
    recording.dispatch(kernels::plan_dispatches,
                       recording.looping_groups(words, 4 * PRIMITIVE_THREADS, PRIMITIVE_THREADS), args_);
    on_device() ? recording.indirect_barrier() : recording.barrier();
}

CountArg Plan::count() const {
    return {on_device() ? memory_.address + offsetof(DevicePlan, count) : NULL_ADDRESS, NULL_ADDRESS,
            args_.count.maximum};
}

uint Plan::resident_groups() const {
    return uint(divide_up(backend_.traits.resident_threads, PRIMITIVE_THREADS));
}

uint Plan::direct_groups(uint grid) const {
    return std::min({max_tiles(grid), args_.max_groups[grid], on_device() ? resident_groups() : UINT32_MAX});
}

uint list_tile_size(const Backend& backend, u64 count, u64 item_bytes, uint threads_per_tile) {
    constexpr u64 step = 8 * PRIMITIVE_THREADS;  // What a group loads at once: see ROWS_IN_FLIGHT.
    constexpr u64 most_bytes = 256 << 10;
    const u64 groups = divide_up(backend.traits.resident_threads, threads_per_tile);
    const u64 by_count =
        std::clamp<u64>(round_up(divide_up(count, groups), step), step, LIST_ROWS * PRIMITIVE_THREADS);
    return uint(std::clamp<u64>(most_bytes / item_bytes, 1, by_count));
}

}  // namespace zlane::detail
