// Keeping memory busy while groups look back: each asks the cache for data that is needed soon.
#ifndef ZLANE_PRIMITIVES_COMMON_PREFETCH_H
#define ZLANE_PRIMITIVES_COMMON_PREFETCH_H

#include "primitives/common/count.h"

TUNED(TILES_AHEAD, TUNING(tiles_ahead));

// For the whole group, a cache line a thread: up to 32 KiB of a tile of an array, if the array has that tile.
FN void prefetch_tile(Address array, uint element_bytes, uint count, uint tile_size, uint tile) {
    uint first = tile * tile_size;
    uint at = 128 * thread_index();
    if (at < element_bytes * min(count - min(first, count), tile_size))
        prefetch(array + u64(element_bytes) * first + at);
}

#endif
