// Choosing the frame sizes at which each way of executing takes over.
//
// A frame that is executed in order, by a wave or by a group, takes time in step with its own size, however
// many others run beside it. Chased frames take time in step with their total. So a few large frames are best
// chased, and many are best left in order. This tries each size class as the split between the two.
//
// The unit of time is what the whole device takes to chase one segment. To execute one, a wave takes
// `wave_cost` of those, and a group `group_cost`.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_THRESHOLDS_H
#define ZLANE_ZSTD_KERNELS_COMMON_THRESHOLDS_H

#include "zstd/kernels/common/batch.h"

// Size classes from `chased` up are chased. Of the rest, those from `grouped` up get a group for each frame.
struct Thresholds {
    uint chased;
    uint grouped;
};

// With frames enough to fill the device, executing in order is `in_order_speedup` times as fast as chasing.
FN Thresholds find_thresholds(DecodeArgs args, uint in_order_speedup) {
    u64 in_order = 0;  // Segments below the split.
    for (uint index = 0; index < SIZE_CLASSES; ++index) in_order += args.counters.at[0].class_segments[index];
    Thresholds best = {0, 0};  // To begin with, all are chased.
    u64 best_time = in_order;
    u64 above = 0;  // Segments above the split, each of which takes one unit.
    for (uint split = SIZE_CLASSES; split > 0; --split) {
        // Classes from `split` up would be chased, so `split - 1` is the largest that stays in order.
        uint segments = args.counters.at[0].class_segments[split - 1];
        if (segments == 0) continue;
        // The frames below the split take the longer of two times: that of the largest by itself, which has
        // about 2^(split - 1) segments, and that for which they all keep the device busy.
        u64 busy = in_order / in_order_speedup;
        u64 total = above + max(u64(args.group_cost) << (split - 1), busy);
        if (total < best_time) {
            best_time = total;
            best.chased = best.grouped = split;
            // A group does more work than a wave, so only frames that a wave would finish late get one.
            while (best.grouped > 0 && u64(args.wave_cost) << (best.grouped - 1) > busy) --best.grouped;
        }
        above += segments;
        in_order -= segments;
    }
    return best;
}

#endif
