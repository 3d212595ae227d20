// Reads the range of a fill from device memory, and sizes its dispatch.
#include "primitives/fill/fill_args.h"

KERNEL(plan_fill, PlanFillArgs, 1) {
    FillRange range = find_fill_range(args.target, args.start, args.bytes);
    FillPlan plan = {{fill_groups(range.size, args.max_groups), 1, 1}, 0, range};
    args.plan.at[0] = plan;
}
