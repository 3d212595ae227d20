// The arguments of the scan's kernels. The host includes this too.
#ifndef ZLANE_PRIMITIVES_SCAN_SCAN_ARGS_H
#define ZLANE_PRIMITIVES_SCAN_SCAN_ARGS_H

#include "primitives/common/count.h"
#include "primitives/common/look_back_args.h"
#include "primitives/common/order.h"

const uint SCAN_ROWS = 8;  // Vectors of 16 bytes that a thread holds.
const uint SCAN_TILE_BYTES = 16 * SCAN_ROWS * PRIMITIVE_THREADS;

const uint SHORT_SCAN_ROWS = 1;
const uint SHORT_SCAN_TILE_BYTES = 16 * SHORT_SCAN_ROWS * PRIMITIVE_THREADS;

const uint LEVEL_RUN = 4;  // Elements that a thread of the multi-level scan holds.
const uint LEVEL_TILE = LEVEL_RUN * PRIMITIVE_THREADS;

struct ScanArgs {
    CountArg count;
    Address source;
    Address target;     // NO_ADDRESS tells scan_level to reduce.
    Address total;      // NO_ADDRESS for none.
    Address tile_sums;  // Each tile's sum, then that of all before it. 0 if there is one tile.
    LookBack chain;
    uint exclusive;
    uint stride;     // The source has one element for this many of the count.
    KeyOrder order;  // Only a maximum has one.
};

FN uint source_count(ScanArgs args) {
    uint count = read_count(args.count);
    return args.stride == 1 ? count : tiles_of(count, args.stride);
}

#endif
