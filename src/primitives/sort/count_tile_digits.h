// Starts a pass that never waits: the histogram of one digit in each tile. A group takes a tile.
#include "primitives/sort/counting.h"
#include "primitives/sort/tile.h"

KERNEL(count_tile_digits, SortArgs, PRIMITIVE_THREADS) {
    uint count = read_count(args.count);
    bool in_segments = args.segments != NO_ADDRESS;
    uint counter = args.pass * BINS + thread_index();
    for (uint index = group_index(); index < number_of_tiles(in_segments, count, args.tile_size);
         index += group_count()) {
        Tile tile = find_tile(args, in_segments, count, args.tile_size, index);
        histograms[counter] = 0;
        group_sync_shared();
        count_digits(args, tile.first_key, tile.first_key + tile.size, args.pass, args.pass + 1);
        group_sync_shared();
        store_element(args.table, 4, tile.table_index, histograms[counter]);
    }
}
