// Compacts a short input in one dispatch. In: flags that are aligned to 16 bytes, one array, and a count that
// the host knows. Out: the flagged items or their indices, in order, and how many there are.
//
// A group takes a small tile, in which each thread has an item of each row (tile.h). It finds its place in
// the output by counting all the flags before that tile itself (sum_prefix.h).
//
// Its variants define:
//   ITEM_BYTES   the size of an item: 4 or 8
#include "primitives/compact/compact_args.h"

const uint TILE_ROWS = SHORT_COMPACT_ROWS;
const uint HELD_ROWS = TILE_ROWS;

#include "primitives/compact/tile.h"

// Keeps only the top bit of each flag in a word, and sets it if the flag is not zero. `low` masks the flags'
// other bits, and adding it carries into the top bit if any of those is set: FF800100 becomes 80808000.
FN uint nonzero_flags(uint word, uint low) { return (((word & low) + low) | word) & ~low; }

// How many of a vector's flags are not zero. The shifts keep the four words' bits apart, so one count does.
FN uint sum_of_vector(uvec4 vector, uint flag_bytes) {
    uint low = flag_bytes == 1 ? 0x7F7F7F7Fu : 0x7FFFFFFFu;
    return count_ones(nonzero_flags(vector.x, low) | nonzero_flags(vector.y, low) >> 1 |
                      nonzero_flags(vector.z, low) >> 2 | nonzero_flags(vector.w, low) >> 3);
}

#include "primitives/common/sum_prefix.h"

KERNEL(compact_short, CompactArgs, PRIMITIVE_THREADS) {
    uint count = uint(args.count.maximum);
    uint tiles = tiles_of(count, TILE_ITEMS);
    TileSource source = {args.flags, args.flag_bytes == 1 ? 1u : 4u};
    for (uint tile = group_index(); tile < tiles; tile += group_count()) {
        uint flags = load_flags(source, tile, size_of_tile(count, TILE_ITEMS, tile));
        Held held;
        load_items(args.items, tile * TILE_ITEMS + first_item(), flags, held);
        uint before = sum_prefix(args.flags, tile * TILE_ITEMS * args.flag_bytes, args.flag_bytes);
        GroupSums sums = sum_waves(wave_inclusive_sum(count_ones(flags)));
        uint place = before + sums.before;
        store_items(args.target, place, flags, held);
        if (tile == tiles - 1) store_kept(args, before + sums.total);
        group_sync_shared();
    }
}
