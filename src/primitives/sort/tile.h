// Where a tile of a pass lies among the keys, and in the table of a pass that never waits.
//
// That table has a word for each bin of each tile. A segment's words are together, bin by bin, so that the
// table's exclusive scan says where in the segment each tile's keys of each bin go.
#ifndef ZLANE_PRIMITIVES_SORT_TILE_H
#define ZLANE_PRIMITIVES_SORT_TILE_H

#include "primitives/sort/sort_args.h"

struct Tile {
    LongSegment segment;
    uint index;
    uint first_key;
    uint size;
    uint table_index;  // In the table, of this thread's bin.
};

// `count` is that of SortArgs.
FN uint number_of_tiles(bool in_segments, uint count, uint tile_size) {
    return in_segments ? count : (count + tile_size - 1) / tile_size;
}

FN Tile find_tile(SortArgs args, bool in_segments, uint count, uint tile_size, uint index) {
    LongSegment segment = {0, count, 0};
    if (in_segments) segment = LongSegmentTable(args.segments).at[index];
    uint in_segment = index - segment.first_tile;
    Tile tile = {segment, index, segment.first_key + in_segment * tile_size,
                 size_of_tile(segment.size, tile_size, in_segment),
                 BINS * segment.first_tile + thread_index() * tiles_of(segment.size, tile_size) + in_segment};
    return tile;
}

#endif
