// Compaction on a device that runs kernels.
#pragma once

#include "primitives/common/plan.hpp"
#include "zlane/compact.hpp"

namespace zlane::detail {

/// The first array and the further ones, in one list. Indices have no items.
std::vector<CompactArray> arrays_of(const Compact& compact);

Status prepare_compact(Backend& backend, const Compact& compact);

/// Enough for any count up to the maximum, at any addresses.
std::uint64_t compact_scratch_bytes(const Backend& backend, const Compact& compact);

/// For a compaction whose arguments have been checked.
class CompactRecorder {
public:
    /// Chooses the kernel, and carves its scratch.
    CompactRecorder(const Backend& backend, const Compact& compact, ScratchCarver& scratch);

    void record(Recording& recording) const;

private:
    /// The first two are for one array of aligned numbers, with flags of whole bytes.
    enum class Method { summing_prefix, looking_back, columns };

    static Method choose(const Backend& backend, const Compact& compact);
    void record_columns(Recording& recording) const;

    const Compact& compact_;
    Method method_;
    Plan plan_;
    std::uint32_t tile_size_;
    Address states_ = dialect::NULL_ADDRESS;
};

}  // namespace zlane::detail
