// A scan by one group, a tile after another: for short inputs, and for the tile sums of reduce-then-scan.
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
