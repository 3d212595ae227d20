// For inputs so short that a launch costs more than reading them: each group sums all that comes before its
// tile itself. So no state has to be zeroed first, and no group waits.
//
// The includer defines TileSource, and `Sum sum_of_vector(TileSource, uvec4)`, which gives 0 for zeros.
#ifndef ZLANE_PRIMITIVES_COMMON_SUM_AHEAD_H
#define ZLANE_PRIMITIVES_COMMON_SUM_AHEAD_H

#include "primitives/common/group_sums.h"

const uint VECTORS_IN_FLIGHT = 16;

// Of the `bytes` at `address`, both multiples of 16. For the whole group; sum_waves() may follow at once.
FN Sum sum_ahead(TileSource source, u64 address, uint bytes) {
    Sum sum = 0;
    for (uint done = 0; done < bytes; done += 16 * VECTORS_IN_FLIGHT * PRIMITIVE_THREADS) {
        uint first = done + 16 * thread_index();
        uvec4 vectors[VECTORS_IN_FLIGHT];
        UNROLL
        for (uint i = 0; i < VECTORS_IN_FLIGHT; ++i) {
            uvec4 zeros = {0, 0, 0, 0};
            vectors[i] = zeros;
            if (first + 16 * i * PRIMITIVE_THREADS < bytes)
                vectors[i] = load128(address + first + u64(16 * i * PRIMITIVE_THREADS));
        }
        UNROLL
        for (uint i = 0; i < VECTORS_IN_FLIGHT; ++i) sum = add(sum, sum_of_vector(source, vectors[i]));
    }
    sum = sum_threads(sum);
    group_sync_shared();
    return sum;
}

#endif
