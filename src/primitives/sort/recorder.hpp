// The sort on a device that runs kernels. segments.h says how rows and segments are shared out.
#pragma once

#include <optional>

#include "primitives/sort/shapes.hpp"
#include "primitives/sort/tiled.hpp"

namespace zlane::detail {

Status prepare_sort(Backend& backend, const Sort& sort);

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
    std::optional<Plan> bundles_;  ///< If the sort has parts.
    dialect::SegmentsArg segments_{};
    std::optional<TiledSort> tiled_;  ///< Unless it has rows, and those are short.
    Address long_segments_ = 0;
    std::uint32_t max_tiles_ = 0;  ///< Of the long segments.
};

}  // namespace zlane::detail
