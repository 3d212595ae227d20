// A scan by a single group, for an input of one tile and for the tiles' sums in reduce-then-scan. In: the
// source. Out: the target, and the total if it is wanted.
//
// The group takes one tile after another, of which each thread holds a few vectors (tile.h).
//
// Its variants define:
//   SUM_WORDS, SUM_KIND   what is summed: see sum.h
#include "primitives/scan/scan_args.h"

const uint TILE_ROWS = SCAN_ROWS;

#include "primitives/scan/tile.h"

KERNEL(scan_serially, ScanArgs, PRIMITIVE_THREADS) {
    uint count = source_count(args);
    Sum total = 0;
    for (uint index = 0; index < tiles_of(count, TILE_SUMS); ++index) {
        uint size = size_of_tile(count, TILE_SUMS, index);
        Tile tile;
        load_tile(args, index, size, tile);
        GroupSums sums = sum_waves(scan_wave(tile, args.exclusive != 0));
        store_tile(args, index, size, tile, add(total, sums.before));
        total = add(total, sums.total);
        group_sync_shared();
    }
    store_total(args, total);
}
