// Where a tile lies among the keys, and where its counts lie in the table of a pass that never waits.
//
// That table has a word for each bin of each tile. A segment's words are together, and in the order of the
// output: by bin, and within a bin by tile. So their exclusive scan says where each tile's keys of each bin
// go. For a segment of three tiles:
//
//                bin 0        bin 1        ...
//     tile       0  1  2      0  1  2
//     counted    4  0  3      2  5  1
//     scanned    0  4  4      7  9 14
#ifndef ZLANE_PRIMITIVES_SORT_TILE_H
#define ZLANE_PRIMITIVES_SORT_TILE_H

#include "primitives/sort/sort_args.h"

struct Tile {
    LongSegment segment;
    uint index;  // Among the tiles of all the segments.
    uint first_key;
    uint size;
    uint table_index;  // Of the word for this thread's bin.
};

// `count` is SortArgs::count, so with segments it already counts tiles.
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
