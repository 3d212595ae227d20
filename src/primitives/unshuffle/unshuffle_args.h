// What the unshuffling kernels take, and how they cut an item. The host includes this too.
#ifndef ZLANE_PRIMITIVES_UNSHUFFLE_UNSHUFFLE_ARGS_H
#define ZLANE_PRIMITIVES_UNSHUFFLE_UNSHUFFLE_ARGS_H

#include "primitives/common/count.h"

const uint UNSHUFFLE_THREADS = 256;
const uint HELD_WORDS = 8;  // What each thread holds of a tile.
const uint UNSHUFFLE_TILE_BYTES = 4 * HELD_WORDS * UNSHUFFLE_THREADS;

struct UnshuffleArgs {
    CountArg count;
    Address items;  // An array of zlane::ShuffledItem.
    uint element_bytes;
    uint shares_per_item;  // See primitives/common/shares.hpp.
};

// A zlane::ShuffledItem, as a kernel holds it.
struct Shuffled {
    Address source;
    Address target;
    u64 size;
};

FN Shuffled load_shuffled(Address items, uint index) {
    Address address = items + 24 * u64(index);
    Shuffled item = {Address(load64(address)), Address(load64(address + 8)), load64(address + 16)};
    return item;
}

// It is a multiple of eight, since eight elements share each byte of a bit plane.
FN uint elements_per_tile(uint element_bytes) {
    return max(UNSHUFFLE_TILE_BYTES / element_bytes / 8, 1u) * 8;
}

#endif
