// What the host sets up for look_back.h and flagged.h.
#ifndef ZLANE_PRIMITIVES_COMMON_LOOK_BACK_ARGS_H
#define ZLANE_PRIMITIVES_COMMON_LOOK_BACK_ARGS_H

#include "primitives/common/count.h"

const uint LIST_ROWS = 32;  // The most in a tile of flagged.h.

const uint LOOK_BACK_HEADER_WORDS = 32;  // The ticket, on a cache line of its own.

const uint WAIT_FOREVER = 0xFFFFFFFFu;

struct LookBack {
    Address states;  // Zeroed: the header, then two words for each word of each tile's sum.
    uint patience;   // Looks at a pending tile before summing it, or WAIT_FOREVER.
    uint unused;
};

#endif
