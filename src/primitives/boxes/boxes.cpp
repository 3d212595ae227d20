// The public functions for copying boxes.
#include "zlane/boxes.hpp"

#include "kernel_list.hpp"
#include "primitives/boxes/check.hpp"
#include "primitives/boxes/cpu.hpp"
#include "primitives/common/plan.hpp"
#include "primitives/common/shares.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane {

using namespace detail;
using namespace dialect;

Status prepare(const Device& device, const CopyBoxes& copy) try {
    ZLANE_TRY(check_elements("CopyBoxes", copy.dimensions, copy.element_bytes, copy.swap_bytes));
    return Access::backend(device).prepare_all(kernels::sets::boxes);
}
ZLANE_CATCH

Status copy_boxes(Commands& commands, const CopyBoxes& copy) try {
    ZLANE_TRY(check_elements("CopyBoxes", copy.dimensions, copy.element_bytes, copy.swap_bytes));
    ZLANE_TRY(check_count("CopyBoxes::count", copy.count, max_shared_items));
    ZLANE_TRY(check_array({"CopyBoxes::boxes", copy.boxes, 8}, copy.count.maximum));
    ZLANE_TRY(check_array({"CopyBoxes::axes", copy.axes, 8}, copy.count.maximum * copy.dimensions));

    Recording& recording = Access::recording(commands);
    const Shares shares =
        plan_shares(recording.backend(), copy.count, copy.largest_bytes, 16 * BOX_THREADS, BOX_THREADS);
    const BoxArgs args{argument_of(copy.count), copy.boxes,         copy.axes,       copy.fill,
                       copy.dimensions,         copy.element_bytes, copy.swap_bytes, shares.per_item};
    const auto on_cpu = [=] {
        take_shares(shares, copy.count,
                    [&](u64 box, uint share) { copy_box_on_cpu(args, uint(box), share); });
    };
    return recording.record({"copy_boxes", "prepare(device, copy_boxes)"}, [&] {
        if (!recording.backend().traits.runs_kernels) return recording.call(on_cpu);
        recording.reads(copy.count);
        recording.reads(copy.boxes, copy.count.maximum * sizeof(zlane::Box));
        recording.reads(copy.axes, copy.count.maximum * copy.dimensions * sizeof(zlane::BoxAxis));
        recording.reads(copy.fill, copy.element_bytes);
        recording.lists(copy.extents);
        recording.dispatch(kernels::copy_boxes, shares.takers, args);
    });
}
ZLANE_CATCH

}  // namespace zlane
