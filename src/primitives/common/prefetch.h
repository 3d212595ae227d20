// A group that is looking back has no loads in flight. To keep memory busy meanwhile, it first asks the cache
// for a tile that another group will soon need.
#ifndef ZLANE_PRIMITIVES_COMMON_PREFETCH_H
#define ZLANE_PRIMITIVES_COMMON_PREFETCH_H

#include "primitives/common/count.h"

TUNED(TILES_AHEAD, TUNING(tiles_ahead));

// For the whole group. Each thread asks for one cache line, so this covers the tile's first 32 KiB. Nothing
// past the array's `count` elements is asked for.
FN void prefetch_tile(Address array, uint element_bytes, uint count, uint tile_size, uint tile) {
    uint first = tile * tile_size;
    uint at = 128 * thread_index();
    if (at < element_bytes * min(count - min(first, count), tile_size))
        prefetch(array + u64(element_bytes) * first + at);
}

#endif
