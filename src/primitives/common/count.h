// A zlane::Count as a kernel takes it, and what plan_dispatches makes of one. The host includes this too.
#ifndef ZLANE_PRIMITIVES_COMMON_COUNT_H
#define ZLANE_PRIMITIVES_COMMON_COUNT_H

const uint PRIMITIVE_THREADS = 256;  // In a group of every primitive's kernels.
const uint PLAN_GRIDS = 4;

// For constants that size arrays, where GLSL allows no call.
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

POINTER(WordArray, uint);

struct CountArg {
    Address address;  // NO_ADDRESS if the count is `maximum`.
    Address clamped;  // NO_ADDRESS for no flag.
    u64 maximum;
};

// A count that plan_dispatches has clamped, in fewer bytes.
struct PlannedCount {
    Address address;  // NO_ADDRESS if the count is `maximum`.
    u64 maximum;
};

// The size of an indirect dispatch.
struct Grid {
    uint x;
    uint y;
    uint z;
};

struct DevicePlan {
    Grid grids[PLAN_GRIDS];
    uint count;       // Clamped; and a copy, so the operation may overwrite the caller's word.
    uint tile_words;  // `words_per_tile` for each tile of grid 0.
};
POINTER(DevicePlanPointer, DevicePlan);

struct PlanArgs {
    CountArg count;
    DevicePlanPointer plan;
    Address zeroed;  // `fixed_words`, then `words_per_tile` for each tile of grid 0. 0 to zero nothing.
    uint fixed_words;
    uint words_per_tile;
    uint tile_sizes[PLAN_GRIDS];
    uint max_groups[PLAN_GRIDS];
};

// Every thread that reads too large a count raises the flag.
FN u64 read_wide_count(CountArg count) {
    if (count.address == NO_ADDRESS) return count.maximum;
    uint stated = load32(count.address + per_lane(0));
    if (stated > count.maximum && count.clamped != NO_ADDRESS) store32(count.clamped + per_lane(0), 1);
    return min(u64(stated), count.maximum);
}

FN uint read_count(CountArg count) { return uint(read_wide_count(count)); }

FN uint read_count(PlannedCount count) {
    return count.address == NO_ADDRESS ? uint(count.maximum) : load32(count.address + per_lane(0));
}

// No elements make one empty tile, which writes the total.
FN uint tiles_of(uint count, uint tile_size) { return (max(count, 1u) - 1) / tile_size + 1; }

FN uint size_of_tile(uint count, uint tile_size, uint tile) {
    return min(count - tile * tile_size, tile_size);
}

#endif
