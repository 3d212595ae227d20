// The sort on a device that runs kernels.
#pragma once

#include "primitives/common/plan.hpp"
#include "primitives/sort/passes.hpp"
#include "zlane/scan.hpp"

namespace zlane::detail {

Status prepare_sort(Backend& backend, const Sort& sort);

/// Keys in a tile of a sort that has several, and the most that one dispatch sorts alone.
std::uint32_t sort_tile_size(const Backend& backend, const Sort& sort);
std::uint32_t one_tile_limit(const Backend& backend);

/// For a sort whose arguments have been checked.
class SortRecorder {
public:
    /// Chooses the algorithm, and carves its scratch.
    SortRecorder(const Backend& backend, const Sort& sort, ScratchCarver& scratch);

    void record(Recording& recording) const;

private:
    [[nodiscard]] dialect::SortArgs arguments(std::uint32_t pass) const;
    void record_one_sweep(Recording& recording) const;
    void record_count_then_scatter(Recording& recording) const;

    Sort sort_;
    SortPasses passes_;
    Plan plan_;
    std::uint32_t tile_size_;
    bool one_sweep_;
    Address header_ = 0;
    Address table_ = 0;
    Address second_table_ = 0;
    Scan table_scan_;
    Span scan_scratch_;
};

}  // namespace zlane::detail
