// Counts that may lie on the device: a zlane::Count as a kernel takes it, the plan that plan_dispatches makes
// from one, and how a count is cut into tiles. The host includes this too.
#ifndef ZLANE_PRIMITIVES_COMMON_COUNT_H
#define ZLANE_PRIMITIVES_COMMON_COUNT_H

const uint PRIMITIVE_THREADS = 256;  // The size of a group, unless a kernel says otherwise.
const uint PLAN_GRIDS = 4;           // The most sizes of dispatch that one plan holds.

// min() for constants that size arrays, where GLSL allows no call.
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

POINTER(WordArray, uint);

struct CountArg {
    Address address;  // Of a 32-bit count, or NULL_ADDRESS if the count is `maximum`.
    Address clamped;  // A word to set to 1 if the count is above `maximum`, or NULL_ADDRESS.
    u64 maximum;
};

// A count that plan_dispatches has already clamped. It needs no flag, which saves 8 bytes of arguments.
struct PlannedCount {
    Address address;  // NULL_ADDRESS if the count is `maximum`.
    u64 maximum;
};

// The size of an indirect dispatch.
struct Grid {
    uint x;
    uint y;
    uint z;
};

// What plan_dispatches leaves in scratch for the dispatches after it.
struct DevicePlan {
    Grid grids[PLAN_GRIDS];
    uint count;       // A clamped copy, so that the operation may overwrite the caller's word.
    uint tile_words;  // `words_per_tile` times the number of tiles in grid 0.
};
POINTER(DevicePlanPointer, DevicePlan);

struct PlanArgs {
    CountArg count;
    DevicePlanPointer plan;
    Address zeroed;  // Where to zero `fixed_words` and then the plan's `tile_words`, or NULL_ADDRESS.
    uint fixed_words;
    uint words_per_tile;
    uint tile_sizes[PLAN_GRIDS];  // A grid has a group for each tile, up to its `max_groups`.
    uint max_groups[PLAN_GRIDS];
};

// The count, clamped to its maximum. Every thread that has to clamp it sets the flag.
FN u64 read_wide_count(CountArg count) {
    if (count.address == NULL_ADDRESS) return count.maximum;
    uint stated = load32(count.address + per_lane(0));
    if (stated > count.maximum && count.clamped != NULL_ADDRESS) store32(count.clamped + per_lane(0), 1);
    return min(u64(stated), count.maximum);
}

FN uint read_count(CountArg count) { return uint(read_wide_count(count)); }

FN uint read_count(PlannedCount count) {
    return count.address == NULL_ADDRESS ? uint(count.maximum) : load32(count.address + per_lane(0));
}

// Divides and rounds up, except that a count of 0 has one empty tile, whose group can write the total.
FN uint tiles_of(uint count, uint tile_size) { return (max(count, 1u) - 1) / tile_size + 1; }

FN uint size_of_tile(uint count, uint tile_size, uint tile) {
    return min(count - tile * tile_size, tile_size);
}

#endif
