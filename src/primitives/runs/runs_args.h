// The arguments of find_runs. The host includes this too.
#ifndef ZLANE_PRIMITIVES_RUNS_RUNS_ARGS_H
#define ZLANE_PRIMITIVES_RUNS_RUNS_ARGS_H

#include "primitives/common/look_back_args.h"
#include "primitives/common/order.h"

struct RunsArgs {
    PlannedCount count;
    Address keys;
    Address run_keys;  // This and the next three are NULL_ADDRESS if they are not wanted.
    Address starts;
    Address lengths;
    Address found;
    LookBack chain;
    KeyOrder order;
    uint shift;        // How many of each key's lowest bits are dropped.
    uint index_bytes;  // The size of a start or a length.
    uint tile_size;
    uint unused;
};

#endif
