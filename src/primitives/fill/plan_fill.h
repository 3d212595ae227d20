// Starts a fill whose range is on the device. In: its start and its length. Out: a FillPlan, with the range
// and the size of the dispatch that fills it. One thread does it all.
#include "primitives/fill/fill_args.h"

KERNEL(plan_fill, PlanFillArgs, 1) {
    FillRange range = find_fill_range(args.target, args.start, args.bytes);
    FillPlan plan = {{fill_groups(range.size, args.max_groups), 1, 1}, 0, range};
    args.plan.at[0] = plan;
}
