// How a sort of rows or segments shares them out. The host includes this too.
//
// The keys are cut into *bundles* of one size. A group of sort_bundles takes the short segments that start in
// a bundle, which fit its shared memory together. A long segment goes through the passes of a whole sort, in
// tiles of its own.
//
//     bundles:    |           |           |           |           |
//     segments:   aaa bbbb ccccccc dd eeeeeeeeeeeeeeeeeeeeeeeee ff g
//     sorted by:  [ bundle 0     ] [1][ tiles                 ] [3 ]
#ifndef ZLANE_PRIMITIVES_SORT_SEGMENTS_H
#define ZLANE_PRIMITIVES_SORT_SEGMENTS_H

#include "primitives/common/count.h"

struct SegmentsArg {
    Address offsets;  // NO_ADDRESS for rows.
    Address plan;     // Zeroed: a SegmentPlan, and with offsets a BundleSegments for each bundle.
    uint row_length;
    uint bundle_size;  // Also the longest that a short segment is.
};

struct SegmentPlan {
    uint tiles;     // Of all the long segments.
    uint disorder;  // 1 if an offset is below the one before it.
};
POINTER(SegmentPlanPointer, SegmentPlan);
const uint SEGMENT_PLAN_WORDS = 2;

struct BundleSegments {
    uint first;
    uint end;
};
POINTER(BundleTable, BundleSegments);

// What each tile of a long segment knows of it. A whole sort is one such segment.
struct LongSegment {
    uint first_key;
    uint size;
    uint first_tile;
};
POINTER(LongSegmentTable, LongSegment);

struct PlanSegmentsArgs {
    PlannedCount count;
    CountArg segment_count;  // With offsets.
    SegmentsArg segments;
    LongSegmentTable tiles;
    uint tile_size;
    uint max_tiles;
};

FN BundleTable bundles_of(SegmentsArg segments) {
    return BundleTable(segments.plan + u64(4 * SEGMENT_PLAN_WORDS));
}

// Every segment ends where the next one starts, or at `count`.
FN uint segment_start(SegmentsArg segments, uint segment, uint count) {
    if (segments.offsets != NO_ADDRESS) return min(load32(segments.offsets + 4 * u64(segment)), count);
    return uint(min(u64(segments.row_length) * segment, u64(count)));
}

#endif
