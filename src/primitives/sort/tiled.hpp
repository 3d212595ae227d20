// The passes of a sort that one group cannot do alone: of all the keys, or of the long segments.
#pragma once

#include "primitives/common/plan.hpp"
#include "primitives/sort/passes.hpp"
#include "zlane/scan.hpp"

namespace zlane::detail {

/// All that it may dispatch, for any count.
KernelList tiled_sort_kernels(const Backend& backend, const Sort& sort);

class TiledSort {
public:
    /// Chooses the algorithm, and carves its scratch. If the sort has parts, `count` is that of their tiles.
    TiledSort(const Backend& backend, const Sort& sort, const Count& count, ScratchCarver& scratch);

    /// `segments` is as in SortArgs.
    void record(Recording& recording, const SortPasses& passes, Address segments) const;

private:
    void record_one_sweep(Recording& recording, const SortPasses& passes, dialect::SortArgs args) const;
    void record_count_then_scatter(Recording& recording, const SortPasses& passes,
                                   dialect::SortArgs args) const;
    void choose_pass(const SortPasses& passes, std::uint32_t pass, dialect::SortArgs& args) const;

    const Sort& sort_;
    Plan plan_;
    std::uint32_t tile_size_;
    bool has_few_keys_;
    bool one_sweep_;
    Address header_ = dialect::NULL_ADDRESS;
    Address table_ = dialect::NULL_ADDRESS;
    /// One-sweep passes take turns with the two tables, and each zeroes the one that the next will use.
    Address second_table_ = dialect::NULL_ADDRESS;
    Scan table_scan_;
    Span scan_scratch_;
};

}  // namespace zlane::detail
