// The sum of each tile: a level of a reduction, or the first step of reduce-then-scan. A group takes a tile.
#include "primitives/scan/scan_args.h"

const uint TILE_ROWS = SCAN_ROWS;

#include "primitives/scan/tile.h"

KERNEL(reduce_tiles, ScanArgs, PRIMITIVE_THREADS) {
    uint count = source_count(args);
    for (uint index = group_index(); index < tiles_of(count, TILE_SUMS); index += group_count()) {
        Tile tile;
        load_tile(args, index, size_of_tile(count, TILE_SUMS, index), tile);
        Sum total = sum_threads(sum_of_held(tile));
        if (thread_index() == 0) store_sum(args.tile_sums, index, total, args.order);
        group_sync_shared();
    }
}
