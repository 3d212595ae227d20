// Starts a pass that never waits: the histogram of one digit in each tile. A group takes a tile.
// The table is bin by bin, so that its exclusive scan says where each tile's keys of each bin go.
#include "primitives/sort/counting.h"

KERNEL(count_tile_digits, SortArgs, PRIMITIVE_THREADS) {
    uint count = read_count(args.count);
    uint tiles = tiles_of(count, args.tile_size);
    uint own = args.pass * BINS + thread_index();
    for (uint tile = group_index(); tile < tiles; tile += group_count()) {
        histograms[own] = 0;
        group_sync_shared();
        count_digits(args, tile * args.tile_size, min((tile + 1) * args.tile_size, count), args.pass,
                     args.pass + 1);
        group_sync_shared();
        store_element(args.table, 1, thread_index() * tiles + tile, histograms[own]);
    }
}
