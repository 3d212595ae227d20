// Sums across a wave and across a group. They add in a fixed order, so floats get the same bits on every run.
//
// The includer defines:
//   SUM_WORDS, SUM_KIND   what is summed: see sum.h
#ifndef ZLANE_PRIMITIVES_COMMON_GROUP_SUMS_H
#define ZLANE_PRIMITIVES_COMMON_GROUP_SUMS_H

#include "dialect/wave.h"
#include "primitives/common/sum.h"

SHARED(Sum, wave_sums, PRIMITIVE_THREADS / 4);  // A wave has at least four lanes.

#if SUM_KIND != OF_INTEGERS
FN Sum wave_inclusive_sum(Sum value) {
    UNROLL
    for (uint distance = 1; distance < WAVE_SIZE; distance *= 2) {
        Sum earlier = wave_read(value, lane_below(distance));
        if (lane_index() >= distance) value = add(earlier, value);
    }
    return value;
}
#else
FN Sum wave_inclusive_sum(Sum value) { return wave_inclusive_add(value); }
#endif

struct GroupSums {
    Sum before;  // The sum of the waves before this thread's.
    Sum total;   // The sum of all the waves.
};

// For the whole group. Only the last lane's `wave_sum` counts, so it may be a wave_inclusive_sum(). A
// group_sync_shared() must come between two calls.
FN GroupSums sum_waves(Sum wave_sum) {
    if (lane_index() == WAVE_SIZE - 1) wave_sums[wave_index()] = wave_sum;
    group_sync_shared();
    GroupSums sums = {0, 0};
    for (uint wave = 0; wave < PRIMITIVE_THREADS / WAVE_SIZE; ++wave) {
        if (wave == wave_index()) sums.before = sums.total;
        sums.total = add(sums.total, wave_sums[wave]);
    }
    return sums;
}

// The sum of every thread's value. It needs the same barrier between calls.
FN Sum sum_threads(Sum value) { return sum_waves(wave_inclusive_sum(value)).total; }

#endif
