// Starts a sort of segments, or of long rows (segments.h). In: the offsets, or the length of a row. Out: each
// bundle's range of segments, a LongSegment for each tile of the long ones, and the SegmentPlan.
//
// A thread takes a segment. It uses no wave operations.
#include "primitives/sort/segments.h"

// Appends a long segment's tiles to the list. Segments may get there in any order, since no segment's result
// depends on another's.
FN void add_tiles(PlanSegmentsArgs args, uint first_key, uint size) {
    uint tiles = tiles_of(size, args.tile_size);
    LongSegment segment = {first_key, size,
                           atomic_add(SegmentPlanPointer(args.segments.plan).at[0].tiles, tiles)};
    // Only offsets that are out of order can ask for too many.
    uint room = args.max_tiles - min(segment.first_tile, args.max_tiles);
    for (uint tile = 0; tile < min(tiles, room); ++tile) args.tiles.at[segment.first_tile + tile] = segment;
}

// The first segment to start between two marks writes the bundle's `first`, and the last its `end`. A long
// segment reaches past the second mark, so it is always the last, and leaves itself out.
FN void note_in_bundle(SegmentsArg segments, uint segment, bool is_last, uint count) {
    uint first_key = segment_start(segments, segment, count);
    uint end_key = segment_start(segments, segment + 1, count);
    uint bundle = first_key / segments.bundle_size;
    if (bundle >= tiles_of(count, segments.bundle_size)) return;
    if (segment == 0 || segment_start(segments, segment - 1, count) / segments.bundle_size != bundle)
        bundles_of(segments).at[bundle].first = segment;
    if (is_last || end_key / segments.bundle_size != bundle)
        bundles_of(segments).at[bundle].end =
            end_key - first_key > segments.bundle_size ? segment : segment + 1;
}

KERNEL(plan_segments, PlanSegmentsArgs, PRIMITIVE_THREADS) {
    uint count = read_count(args.count);
    bool has_offsets = args.segments.offsets != NULL_ADDRESS;
    uint segments = has_offsets ? read_count(args.segment_count) : tiles_of(count, args.segments.row_length);
    for (uint segment = group_index() * PRIMITIVE_THREADS + flat_thread_index(); segment < segments;
         segment += group_count() * PRIMITIVE_THREADS) {
        uint first_key = segment_start(args.segments, segment, count);
        uint end_key = segment_start(args.segments, segment + 1, count);
        if (end_key < first_key) {
            SegmentPlanPointer(args.segments.plan).at[0].disorder = 1;
            if (args.segment_count.clamped != NULL_ADDRESS)
                store32(args.segment_count.clamped + per_lane(0), 1);
            continue;
        }
        if (has_offsets) note_in_bundle(args.segments, segment, segment + 1 == segments, count);
        if (end_key - first_key > args.segments.bundle_size) add_tiles(args, first_key, end_key - first_key);
    }
}
