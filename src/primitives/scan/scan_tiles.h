// The last step of reduce-then-scan. In: the source, and the sum before each tile. Out: the target.
//
// A group takes a tile, of which each thread holds a few vectors (tile.h). The last tiles go first, since
// reduce_tiles has just left them in the cache.
//
// Its variants define:
//   SUM_WORDS, SUM_KIND   what is summed: see sum.h
#include "primitives/scan/scan_args.h"

const uint TILE_ROWS = SCAN_ROWS;

#include "primitives/scan/tile.h"

KERNEL(scan_tiles, ScanArgs, PRIMITIVE_THREADS) {
    uint count = read_count(args.count);
    uint tiles = tiles_of(count, TILE_SUMS);
    for (uint iteration = group_index(); iteration < tiles; iteration += group_count()) {
        uint index = tiles - 1 - iteration;
        uint size = size_of_tile(count, TILE_SUMS, index);
        Sum before = load_sum(args.tile_sums, index, args.order);
        Tile tile;
        load_tile(args, index, size, tile);
        GroupSums sums = sum_waves(scan_wave(tile, args.exclusive != 0));
        store_tile(args, index, size, tile, add(before, sums.before));
        group_sync_shared();
    }
}
