// The sort on a device that runs kernels. segments.h says how rows and segments are shared out.
#pragma once

#include <optional>

#include "primitives/sort/shapes.hpp"
#include "primitives/sort/tiled.hpp"

namespace zlane::detail {

Status prepare_sort(Backend& backend, const Sort& sort);

/// It is also enough for any lower count.
std::uint64_t sort_scratch_bytes(const Backend& backend, const Sort& sort);

/// For a sort whose arguments have been checked.
class SortRecorder {
public:
    /// Chooses the kernels, and carves their scratch.
    SortRecorder(const Backend& backend, const Sort& sort, ScratchCarver& scratch);

    void record(Recording& recording) const;

private:
    [[nodiscard]] dialect::BundleArgs bundle_arguments(dialect::CountArg count,
                                                       dialect::SegmentsArg segments) const;
    void record_parts(Recording& recording) const;

    const Sort& sort_;
    SortShape shape_;
    SortPasses passes_;
    std::optional<Plan> bundles_;  ///< Only a sort of rows or segments has it.
    dialect::SegmentsArg segments_{};
    std::optional<TiledSort> tiled_;                 ///< Absent if the sort has rows that fit in bundles.
    Address long_segments_ = dialect::NULL_ADDRESS;  ///< A LongSegment for each tile.
    std::uint32_t max_tiles_ = 0;                    ///< The most that the long segments can have.
};

}  // namespace zlane::detail
