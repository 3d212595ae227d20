// Dispatching by a count that the host may not know.
#pragma once

#include "primitives/common/layout.hpp"
#include "runtime/recording.hpp"
#include "runtime/scratch.hpp"

namespace zlane::detail {

inline dialect::CountArg argument_of(const Count& count) {
    return {count.address, count.clamped, count.maximum};
}

/// Every kernel loops over its tiles, so any grid gives the right result. With a count on the host the grid
/// is exact. With one on the device it is too, by an indirect dispatch, or else it is what fills the device.
class Plan {
public:
    Plan(const Backend& backend, const Count& count, ScratchCarver& scratch);

    /// Returns the grid of a dispatch with a group for each `tile_size` elements, up to `max_groups`.
    std::uint32_t add_grid(std::uint64_t tile_size, std::uint32_t max_groups = UINT32_MAX);

    /// The most tiles that a grid can have.
    [[nodiscard]] std::uint32_t max_tiles(std::uint32_t grid = 0) const;

    /// Takes scratch for one word or more, and more for each tile of grid 0, which record() zeroes.
    Address take_zeroed(ScratchCarver& scratch, std::uint32_t fixed_words, std::uint32_t words_per_tile);

    /// The count of a table with so many words for each tile of grid 0. Instead of take_zeroed().
    Count count_tile_words(std::uint32_t words_per_tile);

    /// Records the kernel that starts the operation, if one is needed.
    void record(Recording& recording) const;

    /// For the kernels after record().
    [[nodiscard]] dialect::CountArg count() const;
    [[nodiscard]] dialect::PlannedCount planned_count() const { return {count().address, count().maximum}; }

    /// Ordered before what follows.
    template <class Args>
    void dispatch(Recording& recording, const Kernel& kernel, std::uint32_t grid, const Args& args) const {
        if (on_device() && backend_.traits.indirect) {
            recording.dispatch(kernel, memory_.subspan(grid * sizeof(dialect::Grid)), args);
        } else {
            recording.dispatch(kernel, direct_groups(grid), args);
        }
        recording.barrier();
    }

    /// Groups of a primitive's size that fill the device.
    [[nodiscard]] std::uint32_t resident_groups() const;

private:
    [[nodiscard]] bool on_device() const { return args_.count.address != 0; }
    [[nodiscard]] std::uint32_t direct_groups(std::uint32_t grid) const;

    const Backend& backend_;
    Span memory_;
    dialect::PlanArgs args_{};
    std::uint32_t grids_ = 0;
};

/// The size of a tile of flagged.h, in items of `item_bytes`. Tiles are as large as still gives every group
/// that the device runs at a time one, and they are never smaller than `list_tile_size(backend, 0, ...)`.
std::uint32_t list_tile_size(const Backend& backend, std::uint64_t count, std::uint64_t item_bytes);

/// Checks the scratch of an operation with this count.
inline Status check_scratch(const Backend& backend, const ScratchCarver& scratch, const Count& count) {
    return scratch.check(backend.traits.indirect && count.address != 0);
}

}  // namespace zlane::detail
