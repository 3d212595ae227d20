// The fill's public functions: their checks, the `cpu` device's loop, and the dispatches.
#include "zlane/fill.hpp"

#include <cstring>

#include "kernel_list.hpp"
#include "primitives/common/arguments.hpp"
#include "primitives/common/one_call.hpp"
#include "primitives/common/plan.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace {

using namespace detail;
using namespace dialect;

constexpr u64 max_fill_bytes = u64(1) << 40;

bool is_planned_on_device(const Fill& fill) {
    return fill.start.address != NULL_ADDRESS || fill.length.address != NULL_ADDRESS;
}

Status check_shape(const Fill& fill) {
    ZLANE_TRY(check_choice("Fill::pattern_bytes", fill.pattern_bytes, {1, 2, 4, 8}));
    if (fill.pattern_bytes < 8 && fill.pattern >> (8 * fill.pattern_bytes) != 0) {
        return {Code::invalid_argument, "Fill::pattern does not fit in Fill::pattern_bytes"};
    }
    ZLANE_TRY(check_count("Fill::start", fill.start, max_fill_bytes));
    return check_count("Fill::length", fill.length, max_fill_bytes);
}

Status check_range(const Fill& fill) {
    if (!is_planned_on_device(fill) && fill.start.maximum + fill.length.maximum > fill.target.size) {
        return {Code::invalid_argument,
                "the range ends at " + std::to_string(fill.start.maximum + fill.length.maximum) +
                    ", and Fill::target has " + std::to_string(fill.target.size) + " bytes"};
    }
    return check_array({"Fill::target", fill.target.address, 1}, fill.target.size);
}

u64 repeated_pattern(const Fill& fill) {
    u64 pattern = fill.pattern;
    for (uint bytes = fill.pattern_bytes; bytes < 8; bytes *= 2) pattern |= pattern << (8 * bytes);
    return pattern;
}

/// The host must be able to read both counts: they are its own, or the device is `cpu`.
FillRange range_of(const Fill& fill) {
    return find_fill_range({fill.target.address, fill.target.size}, argument_of(fill.start),
                           argument_of(fill.length));
}

void fill_on_cpu(const Fill& fill) {
    const FillRange range = range_of(fill);
    const u64 pattern = repeated_pattern(fill);
    u64 done = 0;
    for (; done + 8 <= range.size; done += 8)
        std::memcpy(&object_at<char>(range.address + done), &pattern, 8);
    for (; done < range.size; ++done) store8(range.address + done, uint(pattern >> (8 * (done % 8))));
}

void record_planned(Recording& recording, const Fill& fill, Span plan) {
    const Traits& traits = recording.backend().traits;
    recording.reads(fill.start);
    recording.reads(fill.length);
    recording.writes(plan.address, plan.size);
    recording.lists_output(fill.target.subspan(0, fill.start.maximum + fill.length.maximum));
    recording.dispatch(kernels::plan_fill, 1U,
                       PlanFillArgs{{fill.target.address, fill.target.size},
                                    argument_of(fill.start),
                                    argument_of(fill.length),
                                    FillPlanPointer(plan.address),
                                    traits.max_groups});
    recording.indirect_barrier();
    const FillArgs args{{}, plan.address, repeated_pattern(fill)};
    if (traits.indirect) return recording.dispatch(kernels::fill_range, plan, args);
    const u64 most = min(fill.length.maximum, fill.target.size);
    recording.dispatch(kernels::fill_range,
                       recording.looping_groups(most, FILL_TILE_BYTES, PRIMITIVE_THREADS), args);
}

Span carve(ScratchCarver& scratch, const Backend& backend, const Fill& fill) {
    return scratch.take(backend.traits.runs_kernels && is_planned_on_device(fill) ? sizeof(FillPlan) : 0);
}

}  // namespace

Status prepare(const Device& device, const Fill& fill) try {
    ZLANE_TRY(check_shape(fill));
    return Access::backend(device).prepare_all(kernels::sets::fill);
}
ZLANE_CATCH

Result<std::uint64_t> scratch_bytes(const Device& device, const Fill& fill) try {
    ZLANE_TRY(check_shape(fill));
    ScratchCarver sizer;
    carve(sizer, Access::backend(device), fill);
    return sizer.used();
}
ZLANE_CATCH

Status fill(Commands& commands, const Fill& fill, Span scratch) try {
    Recording& recording = Access::recording(commands);
    const Backend& backend = recording.backend();
    ZLANE_TRY(check_shape(fill));
    ZLANE_TRY(check_range(fill));
    ScratchCarver carver(scratch);
    const Span plan = carve(carver, backend, fill);
    ZLANE_TRY(carver.check(backend.traits.indirect));
    return recording.record({"fill", "prepare(device, fill)"}, [&] {
        if (!backend.traits.runs_kernels) return recording.call([fill] { fill_on_cpu(fill); });
        if (is_planned_on_device(fill)) return record_planned(recording, fill, plan);
        const FillRange range = range_of(fill);
        recording.writes(range.address, range.size);
        recording.dispatch(kernels::fill_range, fill_groups(range.size, backend.traits.max_groups),
                           FillArgs{range, NULL_ADDRESS, repeated_pattern(fill)});
    });
}
ZLANE_CATCH

Status fill(const Device& device, const Fill& fill) { return run_now(device, fill, zlane::fill); }

}  // namespace zlane
