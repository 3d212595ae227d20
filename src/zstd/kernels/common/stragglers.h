// Stragglers: the last frames of an executor, which would keep most of the device idle while they finish.
//
// Frames of one size can differ twofold in how long they take, and a batch may have no more of them than run
// at once. So an executor counts its waves, or groups, that are still busy. Once they are so few that the
// next wider executor would be quicker, each hands over the rest of its frame:
//
//     frame 0    wave  =========|
//     frame 1    wave  =============|
//     frame 2    wave  =============== group ===|
//     frame 3    wave  =============== group ===== chase =|
//
// Where a frame is handed over depends on timing. The result does not, nor does the content of an item that
// succeeds. Nothing waits.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_STRAGGLERS_H
#define ZLANE_ZSTD_KERNELS_COMMON_STRAGGLERS_H

#include "zstd/kernels/common/stage.h"

// One thread of a wave or group calls the first when it starts work, and the second when it stops.
FN void become_busy(DecodeArgs args, uint queue) { atomic_add(args.counters.at[0].queue_workers[queue], 1u); }
FN void become_idle(DecodeArgs args, uint queue) {
    atomic_add(args.counters.at[0].queue_workers[queue], ~0u);
}

// Whether all the queue's frames are taken, and at most `few` waves or groups are busy.
FN bool only_stragglers_remain(DecodeArgs args, uint queue, u64 few) {
    uint workers = atomic_load(args.counters.at[0].queue_workers[queue]);
    uint taken = atomic_load(args.counters.at[0].queue_ticket[queue]);
    return workers <= few && taken >= queue_length(args, queue);
}

#endif
