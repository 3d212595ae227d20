// How a sort of segments shares them out among groups. The rows of a 2-D array are segments too, whose starts
// need no offsets. The host includes this too.
//
// A segment of up to `bundle_size` keys is *short*. The keys are marked off at each multiple of that size,
// and the short segments that start between two marks make a *bundle*, which one group sorts in its shared
// memory. A *long* segment goes through the passes of a whole sort, in tiles of its own. With a size of 8:
//
//     marks       |       |       |       |       |
//     segments    aaabbbbccccddeeeeeeeeeeeeeeffggg
//     bundles     0000000000011              33333
//
// Here e is long, and bundle 2 is empty. A bundle may reach past its second mark, but never to a third.
#ifndef ZLANE_PRIMITIVES_SORT_SEGMENTS_H
#define ZLANE_PRIMITIVES_SORT_SEGMENTS_H

#include "primitives/common/count.h"

struct SegmentsArg {
    Address offsets;  // Where each segment starts, or NULL_ADDRESS if they are rows of `row_length`.
    Address plan;     // Zeroed scratch: a SegmentPlan, then with offsets a BundleSegments for each bundle.
    uint row_length;
    uint bundle_size;  // For rows it is a multiple of their length, or 0 if they are long.
};

struct SegmentPlan {
    uint tiles;     // How many the long segments have in all.
    uint disorder;  // 1 if an offset is below the one before it.
};
POINTER(SegmentPlanPointer, SegmentPlan);
const uint SEGMENT_PLAN_WORDS = 2;

// A bundle has the segments from `first` up to `end`.
struct BundleSegments {
    uint first;
    uint end;
};
POINTER(BundleTable, BundleSegments);

// Each tile of a long segment has a copy of this. A sort without segments is treated as one long segment.
struct LongSegment {
    uint first_key;
    uint size;
    uint first_tile;
};
POINTER(LongSegmentTable, LongSegment);

struct PlanSegmentsArgs {
    PlannedCount count;
    CountArg segment_count;  // Only read if there are offsets.
    SegmentsArg segments;
    LongSegmentTable tiles;
    uint tile_size;
    uint max_tiles;
};

FN BundleTable bundles_of(SegmentsArg segments) {
    return BundleTable(segments.plan + u64(4 * SEGMENT_PLAN_WORDS));
}

// The index of a segment's first key, which is also where the one before it ends. It is clamped to `count`.
FN uint segment_start(SegmentsArg segments, uint segment, uint count) {
    if (segments.offsets != NULL_ADDRESS) return min(load32(segments.offsets + 4 * u64(segment)), count);
    return uint(min(u64(segments.row_length) * segment, u64(count)));
}

#endif
