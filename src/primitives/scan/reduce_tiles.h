// A level of a reduction, or the first step of reduce-then-scan. In: the source. Out: each tile's sum, in
// `tile_sums`. A group takes a tile, and each thread adds up the elements that it holds (tile.h).
//
// Its variants define:
//   SUM_WORDS, SUM_KIND   what is summed: see sum.h
#include "primitives/scan/scan_args.h"

const uint TILE_ROWS = SCAN_ROWS;

#include "primitives/scan/tile.h"

// This thread's part of a tile's sum. Few elements, as at the top level of a reduction, get a short loop of
// their own, since fetching the code for a full tile would take longer than adding them.
FN Sum thread_sum_of_tile(ScanArgs args, uint index, uint size) {
    if (size > 4 * PRIMITIVE_THREADS) {
        Tile tile;
        load_tile(args, index, size, tile);
        return sum_of_held(tile);
    }
    Sum held[4];
    UNROLL
    for (uint i = 0; i < 4; ++i) {
        uint element = i * PRIMITIVE_THREADS + thread_index();
        held[i] = load_unconverted(element < size, tile_address(args.source, index), element, args.order);
    }
    Sum sum = 0;
    UNROLL
    for (uint i = 0; i < 4; ++i) sum = add(sum, to_sum(held[i], args.order));
    return sum;
}

KERNEL(reduce_tiles, ScanArgs, PRIMITIVE_THREADS) {
    launch_next_early();
    uint count = source_count(args);
    for (uint index = group_index(); index < tiles_of(count, TILE_SUMS); index += group_count()) {
        Sum total = sum_threads(thread_sum_of_tile(args, index, size_of_tile(count, TILE_SUMS, index)));
        if (thread_index() == 0) store_sum(args.tile_sums, index, total, args.order);
        group_sync_shared();
    }
}
