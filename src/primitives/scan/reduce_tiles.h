// The sum of each tile: a level of a reduction, or the first step of reduce-then-scan. A group takes a tile.
#include "primitives/scan/scan_args.h"

const uint TILE_ROWS = SCAN_ROWS;

#include "primitives/scan/tile.h"

// The top level of a reduction has few elements, and fetching the code for a whole tile would take longer
// than adding them.
FN Sum thread_sum_of_tile(ScanArgs args, uint index, uint size) {
    if (size > 4 * PRIMITIVE_THREADS) {
        Tile tile;
        load_tile(args, index, size, tile);
        return sum_of_held(tile);
    }
    Sum sum = 0;
    UNROLL
    for (uint i = 0; i < 4; ++i) {
        uint element = i * PRIMITIVE_THREADS + thread_index();
        if (element < size) sum = add(sum, load_sum(tile_address(args.source, index), element, args.order));
    }
    return sum;
}

KERNEL(reduce_tiles, ScanArgs, PRIMITIVE_THREADS) {
    uint count = source_count(args);
    for (uint index = group_index(); index < tiles_of(count, TILE_SUMS); index += group_count()) {
        Sum total = sum_threads(thread_sum_of_tile(args, index, size_of_tile(count, TILE_SUMS, index)));
        if (thread_index() == 0) store_sum(args.tile_sums, index, total, args.order);
        group_sync_shared();
    }
}
