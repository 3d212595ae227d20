// The scan on a device that runs kernels. The sort and the decoder use it too.
#pragma once

#include "primitives/common/plan.hpp"
#include "primitives/scan/kernels.hpp"
#include "zlane/scan.hpp"

namespace zlane::detail {

/// All that a scan with these kernels may dispatch on this device.
KernelList scan_kernels(const Backend& backend, const ScanKernels& own);

/// Enough for any count up to the maximum, in place or not.
std::uint64_t scan_scratch_bytes(const Backend& backend, const Scan& scan);

/// For a scan whose arguments have been checked.
class ScanRecorder {
public:
    /// What the choice of algorithm needs from the scan's addresses. Scratch is sized without those.
    struct Placement {
        bool in_place;
        bool is_short;
    };

    /// Chooses the algorithm, and carves its scratch.
    ScanRecorder(const Backend& backend, const Scan& scan, ScratchCarver& scratch);
    ScanRecorder(const Backend& backend, const Scan& scan, Placement placement, ScratchCarver& scratch);

    /// Records the scan, with a barrier before it and one after.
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
    Levels levels_;  ///< Only the multi-level scan has them.
};

}  // namespace zlane::detail
