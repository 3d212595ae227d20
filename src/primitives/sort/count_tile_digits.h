// Starts a pass that never waits. In: the keys. Out: each tile's histogram of the pass's digit, in the table
// that tile.h draws.
//
// A group counts a tile in shared memory (counting.h), and thread b stores the size of bin b.
//
// Its variants define:
//   KEY_WORDS   the words in a key: 1 or 2
#include "primitives/sort/counting.h"
#include "primitives/sort/tile.h"

KERNEL(count_tile_digits, SortArgs, PRIMITIVE_THREADS) {
    uint count = read_count(args.count);
    bool in_segments = args.segments != NULL_ADDRESS;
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
