// The arguments of the fill's kernels. The host includes this too.
#ifndef ZLANE_PRIMITIVES_FILL_FILL_ARGS_H
#define ZLANE_PRIMITIVES_FILL_FILL_ARGS_H

#include "primitives/common/count.h"

const uint FILL_ROWS = 4;  // The vectors that a thread stores in a tile.
const uint FILL_TILE_BYTES = 16 * FILL_ROWS * PRIMITIVE_THREADS;

struct FillRange {
    Address address;
    u64 size;
};

// What plan_fill leaves in scratch for fill_range.
struct FillPlan {
    Grid grid;
    uint unused;
    FillRange range;
};
POINTER64(FillPlanPointer, FillPlan);

struct PlanFillArgs {
    FillRange target;
    CountArg start;
    CountArg bytes;
    FillPlanPointer plan;
    u64 max_groups;
};

struct FillArgs {
    FillRange range;  // Unused if there is a plan.
    Address plan;     // A FillPlan, or NULL_ADDRESS if the host knows the range.
    u64 pattern;      // Repeated to eight bytes.
};

// The part of `target` to fill. A range that passes its end is cut there, which sets the flag of `bytes`.
FN FillRange find_fill_range(FillRange target, CountArg start, CountArg bytes) {
    u64 skipped = min(read_wide_count(start), target.size);
    u64 wanted = read_wide_count(bytes);
    FillRange range = {target.address + skipped, min(wanted, target.size - skipped)};
    if (range.size != wanted && bytes.clamped != NULL_ADDRESS) store32(bytes.clamped + per_lane(0), 1);
    return range;
}

FN uint fill_groups(u64 bytes, u64 max_groups) {
    return uint(min((bytes + FILL_TILE_BYTES - 1) / FILL_TILE_BYTES, max_groups));
}

#endif
