// The arguments of the loader's kernels. The host includes this too.
#ifndef ZLANE_LOADER_KERNELS_ARGUMENTS_H
#define ZLANE_LOADER_KERNELS_ARGUMENTS_H

#include "zstd/format/survey.h"

const uint LOADER_THREADS = 128;

struct DeviceRange {
    Address address;
    u64 size;
};

// It has the layout of the host's zlane::detail::Move.
struct RangeMove {
    Address target;
    Address source;
    u64 size;
};

// The host cuts longer moves, so that each group has about as much to do.
const uint LONGEST_MOVE = 64 * 1024;

POINTER64(DeviceRanges, DeviceRange);
POINTER64(Surveys, Survey);
POINTER64(RangeMoves, RangeMove);

struct SurveyArgs {
    DeviceRanges items;
    Surveys surveys;
    uint count;
    uint most_steps;  // A survey gives up on an item after this many blocks and skippable frames.
};

struct MoveArgs {
    RangeMoves moves;
    u64 count;
};

#endif
