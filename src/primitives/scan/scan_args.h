// The arguments of the scan's kernels. The host includes this too.
//
// A scan takes one of five ways, which ScanRecorder chooses:
//
//     scan_serially                             an input of one tile
//     scan_short                                a short input of integers
//     scan_looking_back                         the single-pass scan
//     reduce_tiles, scan_serially, scan_tiles   reduce-then-scan
//     scan_level, up the levels and then down   the multi-level scan
#ifndef ZLANE_PRIMITIVES_SCAN_SCAN_ARGS_H
#define ZLANE_PRIMITIVES_SCAN_SCAN_ARGS_H

#include "primitives/common/count.h"
#include "primitives/common/look_back_args.h"
#include "primitives/common/order.h"

const uint SCAN_ROWS = 8;  // The vectors that a thread holds.
const uint SCAN_TILE_BYTES = 16 * SCAN_ROWS * PRIMITIVE_THREADS;

const uint SHORT_SCAN_ROWS = 1;
const uint SHORT_SCAN_TILE_BYTES = 16 * SHORT_SCAN_ROWS * PRIMITIVE_THREADS;

const uint LEVEL_RUN = 4;  // The adjacent elements that a thread of scan_level holds.
const uint LEVEL_TILE = LEVEL_RUN * PRIMITIVE_THREADS;

struct ScanArgs {
    CountArg count;
    Address source;
    Address target;     // NULL_ADDRESS tells scan_level to reduce.
    Address total;      // Where the sum of all the elements goes, or NULL_ADDRESS.
    Address tile_sums;  // Each tile's sum or, once scanned, the sum before it. It may be NULL_ADDRESS.
    LookBack chain;
    uint exclusive;
    uint stride;     // 1, or for a source of tiles' sums, how many elements of the count each covers.
    KeyOrder order;  // Only a minimum or a maximum uses it.
};

// How many elements the source has.
FN uint source_count(ScanArgs args) {
    uint count = read_count(args.count);
    return args.stride == 1 ? count : tiles_of(count, args.stride);
}

#endif
