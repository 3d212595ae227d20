// Dispatching by a count that the host may not know.
#pragma once

#include <array>

#include "primitives/common/layout.hpp"
#include "runtime/recording.hpp"
#include "runtime/scratch.hpp"

namespace zlane::detail {

inline dialect::CountArg argument_of(const Count& count) {
    return {count.address, count.clamped, count.maximum};
}

/// The levels of a tree of sums, each with an element for each tile of the one below. Level n has grid n.
struct Levels {
    std::array<Address, dialect::PLAN_GRIDS> tile_sums{};  ///< Scratch for each level but the top.
    std::uint32_t top = 0;                                 ///< The level that has a single tile.
};

/// The *grids* of one operation, which are the sizes of its dispatches, and the scratch that it needs zeroed.
///
/// Every kernel loops over its tiles, so a grid of any size gives the right result. With a count on the host,
/// a grid has a group for each tile. With one on the device it does too, by an indirect dispatch; where the
/// device has none, the grid is as many groups as fill the device.
class Plan {
public:
    Plan(const Backend& backend, const Count& count, ScratchCarver& scratch);

    /// Adds a grid with a group for each `tile_size` elements, up to `max_groups`, and returns its index.
    std::uint32_t add_grid(std::uint64_t tile_size, std::uint32_t max_groups = UINT32_MAX);

    /// For a plan with no grids yet: adds one for each level, and takes scratch for the levels' sums.
    Levels add_levels(ScratchCarver& scratch, std::uint32_t tile_size, std::uint32_t sum_bytes);

    /// How many tiles a grid has when the count is its maximum.
    [[nodiscard]] std::uint32_t max_tiles(std::uint32_t grid = 0) const;

    /// Takes scratch that record() zeroes: `fixed_words`, which is not 0, and more for each tile of grid 0.
    Address take_zeroed(ScratchCarver& scratch, std::uint32_t fixed_words, std::uint32_t words_per_tile);

    /// take_zeroed() for the states of look_back.h.
    Address take_states(ScratchCarver& scratch);

    /// The size of a table with this many words for each tile of grid 0. A plan has this or zeroed scratch.
    Count count_tile_words(std::uint32_t words_per_tile);

    /// Records plan_dispatches, if the count is on the device or there is scratch to zero.
    void record(Recording& recording) const;

    /// The count as the kernels after record() read it.
    [[nodiscard]] dialect::CountArg count() const;
    [[nodiscard]] dialect::PlannedCount planned_count() const { return {count().address, count().maximum}; }

    /// Records a kernel on one of the grids, and a barrier after it.
    template <class Args>
    void dispatch(Recording& recording, const Kernel& kernel, std::uint32_t grid, const Args& args) const {
        if (on_device() && backend_.traits.indirect) {
            recording.dispatch(kernel, memory_.subspan(grid * sizeof(dialect::Grid)), args);
        } else {
            recording.dispatch(kernel, direct_groups(grid), args);
        }
        recording.barrier();
    }

    /// How many groups of PRIMITIVE_THREADS fill the device.
    [[nodiscard]] std::uint32_t resident_groups() const;

private:
    [[nodiscard]] bool on_device() const { return args_.count.address != dialect::NULL_ADDRESS; }
    [[nodiscard]] std::uint32_t direct_groups(std::uint32_t grid) const;

    const Backend& backend_;
    Span memory_;
    dialect::PlanArgs args_{};
    std::uint32_t grids_ = 0;
};

/// How many items of `item_bytes` a tile of flagged.h has. Tiles grow with the count, but slowly enough to
/// leave one for each `threads_per_tile` of the device's threads. A count of 0 gives the smallest.
std::uint32_t list_tile_size(const Backend& backend, std::uint64_t count, std::uint64_t item_bytes,
                             std::uint32_t threads_per_tile = 2 * dialect::PRIMITIVE_THREADS);

/// Checks the scratch of an operation with this count.
inline Status check_scratch(const Backend& backend, const ScratchCarver& scratch, const Count& count) {
    return scratch.check(backend.traits.indirect && count.address != dialect::NULL_ADDRESS);
}

}  // namespace zlane::detail
