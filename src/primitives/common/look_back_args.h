// What the host sets up for look_back.h and flagged.h.
#ifndef ZLANE_PRIMITIVES_COMMON_LOOK_BACK_ARGS_H
#define ZLANE_PRIMITIVES_COMMON_LOOK_BACK_ARGS_H

#include "primitives/common/count.h"

const uint LIST_ROWS = 32;  // The most rows that a wave has in flagged.h: one for each bit of a word.

const uint LOOK_BACK_HEADER_WORDS = 32;  // The ticket, on a cache line of its own.
// Each tile's state has a 32-byte sector of the cache to itself, though it needs at most half of that. Where
// states share one, each group's stores hold up the many that are reading its neighbours'.
const uint TILE_STATE_WORDS = 8;

const uint WAIT_FOREVER = 0xFFFFFFFFu;

struct LookBack {
    Address states;  // Zeroed scratch: the header, then a state for each tile.
    uint patience;   // How often to look at a pending tile before summing it, or WAIT_FOREVER.
    uint unused;
};

#endif
