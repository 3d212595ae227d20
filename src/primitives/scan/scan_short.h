// Scans a short input of integers in one dispatch. In: a source that is aligned to 16 bytes, with a count
// that the host knows. Out: the target, which is apart from it, and the total if it is wanted.
//
// A group takes a small tile, of which each thread holds one vector, and sums all the input before that
// tile itself (sum_prefix.h).
//
// Its variants define:
//   SUM_WORDS, SUM_KIND   what is summed, which must be integers: see sum.h
#include "primitives/scan/scan_args.h"

const uint TILE_ROWS = SHORT_SCAN_ROWS;

#include "primitives/scan/tile.h"

// A vector has four elements of 4 bytes, or two of 8, whose upper words are y and w.
FN Sum sum_of_vector(uvec4 vector, uint element_bytes) {
    if (element_bytes == 4) return Sum(vector.x + vector.y + vector.z + vector.w);
    return Sum((u64(vector.y + vector.w) << 32) + vector.x + vector.z);
}

#include "primitives/common/sum_prefix.h"

KERNEL(scan_short, ScanArgs, PRIMITIVE_THREADS) {
    uint count = uint(args.count.maximum);
    uint tiles = tiles_of(count, TILE_SUMS);
    for (uint index = group_index(); index < tiles; index += group_count()) {
        uint size = size_of_tile(count, TILE_SUMS, index);
        Tile tile;
        load_tile(args, index, size, tile);
        Sum before = sum_prefix(args.source, index * TILE_BYTES, SUM_BYTES);
        GroupSums sums = sum_waves(scan_wave(tile, args.exclusive != 0));
        store_tile(args, index, size, tile, add(before, sums.before));
        if (index == tiles - 1) store_total(args, add(before, sums.total));
        group_sync_shared();
    }
}
