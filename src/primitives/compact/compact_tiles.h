// Compacts one array of 4- or 8-byte items in one pass. In: the flags, the items, and zeroed states. Out: the
// flagged items or their indices, in order, and how many there are.
//
// A group takes a tile, in which each thread has an item of each row (tile.h). It counts the tile's flags,
// and looks back for its place in the output. The items move HELD_ROWS rows at a time: the first are loading
// during the look-back, and the next ones while those before them are stored.
//
// Its variants define:
//   ITEM_BYTES   the size of an item: 4 or 8
#include "primitives/common/prefetch.h"
#include "primitives/compact/compact_args.h"

const uint TILE_ROWS = COMPACT_ROWS;
const uint HELD_ROWS = 8;  // Few rows take few registers, so that many groups are resident.

#include "primitives/compact/tile.h"

FN uint thread_sum_of_tile(TileSource source, uint tile) {
    return count_ones(load_flags(source, tile, COMPACT_TILE));
}

#include "primitives/common/look_back.h"

LEAN_KERNEL(compact_tiles, CompactArgs, PRIMITIVE_THREADS, ITEM_BYTES == 4 ? 5 : 4) {
    uint count = read_count(args.count);
    uint tiles = tiles_of(count, COMPACT_TILE);
    TileSource source = {args.flags, args.flag_bytes};
    for (uint iteration = group_index(); iteration < tiles; iteration += group_count()) {
        uint tile = take_tile(args.chain, tiles);
        prefetch_tile(args.flags, args.flag_bytes, count, COMPACT_TILE, tile + TILES_AHEAD);
        uint flags = load_flags(source, tile, size_of_tile(count, COMPACT_TILE, tile));
        uint first = tile * COMPACT_TILE + first_item();
        Held held;
        load_items(args.items, first, flags, held);
        GroupSums sums = sum_waves(wave_inclusive_sum(count_ones(flags)));
        publish(args.chain, tile, TILE_ALONE, sums.total);
        uint before = look_back(args.chain, source, tile, sums.total);
        uint place = before + sums.before;
        REPEAT(turn, TILE_ROWS / HELD_ROWS, {
            uint next_row = (turn + 1) * HELD_ROWS % TILE_ROWS;  // 0 if this turn is the last.
            Held next = held;
            if (next_row != 0) load_items(args.items, first + next_row * WAVE_SIZE, flags >> next_row, next);
            store_items(args.target, place, flags >> (turn * HELD_ROWS), held);
            held = next;
        });
        if (tile == tiles - 1) store_kept(args, before + sums.total);
    }
}
