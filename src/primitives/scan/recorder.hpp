// The scan on a device that runs kernels. The sort and the decoder use it too.
#pragma once

#include <array>

#include "primitives/common/plan.hpp"
#include "primitives/scan/kernels.hpp"
#include "zlane/scan.hpp"

namespace zlane::detail {

Status prepare_scan(Backend& backend, const ScanKernels& own);

/// Enough for any count up to the maximum, in place or not.
std::uint64_t scan_scratch_bytes(const Backend& backend, const Scan& scan);

/// For a scan whose arguments have been checked.
class ScanRecorder {
public:
    /// What the algorithm depends on that follows from the scan's addresses.
    struct Placement {
        bool in_place;
        bool is_short;
    };

    /// Chooses the algorithm, and carves its scratch.
    ScanRecorder(const Backend& backend, const Scan& scan, ScratchCarver& scratch);
    ScanRecorder(const Backend& backend, const Scan& scan, Placement placement, ScratchCarver& scratch);

    /// Ordered after what came before, and before what follows.
    void record(Recording& recording, const ScanKernels& own) const;

private:
    enum class Method { one_group, summing_prefix, single_pass, reduce_then_scan, multi_level };

    static Method choose(const Backend& backend, const Scan& scan, Placement placement);
    void record_reduce_then_scan(Recording& recording, const ScanKernels& own) const;
    void record_levels(Recording& recording, const Kernel& kernel) const;

    Scan scan_;
    Method method_;
    Plan plan_;
    dialect::ScanArgs args_{};
    std::array<Address, dialect::PLAN_GRIDS> level_sums_{};
    std::uint32_t top_level_ = 0;
};

}  // namespace zlane::detail
