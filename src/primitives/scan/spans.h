// What both scan kernels share: each group's span of the values, and a scan across the group.
#ifndef ZLANE_PRIMITIVES_SCAN_SPANS_H
#define ZLANE_PRIMITIVES_SCAN_SPANS_H

#include "dialect/wave.h"
#include "primitives/scan/scan_args.h"

SHARED(u64, wave_sums, SCAN_THREADS / 4);

FN uint span_start(ScanArgs args, uint group) {
    uint stated = load32(args.count_address == 0 ? u64(args.span_sums) : args.count_address);
    uint count = args.count_address == 0 ? args.max_count : min(stated, args.max_count);
    return min(group * ((count + group_count() - 1) / group_count()), count);
}

FN u64 group_inclusive_add(u64 value, INOUT(u64) total) {
    value = wave_inclusive_add(value);
    if (lane_index() == WAVE_SIZE - 1) wave_sums[wave_index()] = value;
    group_sync_shared();
    for (uint wave = 0; wave < SCAN_THREADS / WAVE_SIZE; ++wave) {
        if (wave == wave_index()) value += total;
        total += wave_sums[wave];
    }
    group_sync_shared();
    return value;
}

#endif
