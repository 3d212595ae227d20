// The lowest of a group's values.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_GROUP_MIN_H
#define ZLANE_ZSTD_KERNELS_COMMON_GROUP_MIN_H

#include "zstd/kernels/common/batch.h"

SHARED(uint, lowest_value, 1);

// The whole group calls this. It is also a group_sync_shared().
FN uint group_min(uint value) {
    if (thread_index() == 0) lowest_value[0] = NONE;
    group_sync_shared();
    if (value != NONE) atomic_min(lowest_value[0], value);
    group_sync_shared();
    uint lowest = per_lane(lowest_value[0]);
    group_sync_shared();
    return lowest;
}

#endif
