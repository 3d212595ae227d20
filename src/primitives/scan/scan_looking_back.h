// The single-pass scan. In: the source, and zeroed states. Out: the target, and the total if it is wanted.
//
// A group takes a tile, of which each thread holds a few vectors (tile.h). It publishes the tile's sum, scans
// the tile, and looks back for the sum of the earlier tiles, which it adds as it stores.
//
// Its variants define:
//   SUM_WORDS, SUM_KIND   what is summed: see sum.h
#include "primitives/common/prefetch.h"
#include "primitives/scan/scan_args.h"

const uint TILE_ROWS = SCAN_ROWS;

#include "primitives/scan/tile.h"

struct TileSource {
    Address address;
    KeyOrder order;
};

FN Sum thread_sum_of_tile(TileSource source, uint tile) {
    Sum sum = 0;
    for (uint i = thread_index(); i < TILE_SUMS; i += PRIMITIVE_THREADS) {
        sum = add(sum, load_sum(tile_address(source.address, tile), i, source.order));
    }
    return sum;
}

#include "primitives/common/look_back.h"

LEAN_KERNEL(scan_looking_back, ScanArgs, PRIMITIVE_THREADS, 4) {
    uint count = read_count(args.count);
    uint tiles = tiles_of(count, TILE_SUMS);
    TileSource source = {args.source, args.order};
    for (uint iteration = group_index(); iteration < tiles; iteration += group_count()) {
        uint index = take_tile(args.chain, tiles);
        uint size = size_of_tile(count, TILE_SUMS, index);
        Tile tile;
        load_tile(args, index, size, tile);
        prefetch_tile(args.source, SUM_BYTES, count, TILE_SUMS, index + TILES_AHEAD);
        // Later tiles wait for this one's sum, so it is published before the tile is scanned.
        GroupSums sums = sum_waves(wave_inclusive_sum(sum_of_held(tile)));
        publish(args.chain, index, TILE_ALONE, sums.total);
        scan_wave(tile, args.exclusive != 0);
        Sum before = look_back(args.chain, source, index, sums.total);
        store_tile(args, index, size, tile, add(before, sums.before));
        if (index == tiles - 1) store_total(args, add(before, sums.total));
    }
}
