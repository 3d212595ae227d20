// For inputs so short that a launch costs more than reading them: each group sums all that comes before its
// tile itself. So no state has to be zeroed first, and no group waits.
//
// The includer defines `Sum sum_of_vector(uvec4, uint element_bytes)`, which gives 0 for zeros.
#ifndef ZLANE_PRIMITIVES_COMMON_SUM_AHEAD_H
#define ZLANE_PRIMITIVES_COMMON_SUM_AHEAD_H

#include "primitives/common/group_sums.h"

const uint VECTORS_IN_FLIGHT = 16;
const uint BATCH_BYTES = 16 * VECTORS_IN_FLIGHT * PRIMITIVE_THREADS;

struct Vectors {
    uvec4 at[VECTORS_IN_FLIGHT];
};

// The thread's part of the batch that starts at `first`, with zeros from `end` on.
FN void load_batch(Address address, uint first, uint end, INOUT(Vectors) vectors) {
    first += 16 * thread_index();
    UNROLL
    for (uint i = 0; i < VECTORS_IN_FLIGHT; ++i) {
        uvec4 vector = {0, 0, 0, 0};
        if (first + 16 * i * PRIMITIVE_THREADS < end)
            vector = load128(address + first + u64(16 * i * PRIMITIVE_THREADS));
        vectors.at[i] = vector;
    }
}

FN Sum sum_of_batch(INOUT(Vectors) vectors, uint element_bytes) {
    Sum sum = 0;
    UNROLL
    for (uint i = 0; i < VECTORS_IN_FLIGHT; ++i) sum = add(sum, sum_of_vector(vectors.at[i], element_bytes));
    return sum;
}

// Of the `bytes` at `address`, both multiples of 16. For the whole group; sum_waves() may follow at once.
FN Sum sum_ahead(Address address, uint bytes, uint element_bytes) {
    // A batch is summed in the turn after its loads, or compilers would put each sum next to its load.
    Sum sum = 0;
    Vectors vectors;
    load_batch(address, 0, bytes, vectors);
    for (uint first = BATCH_BYTES; first < bytes; first += BATCH_BYTES) {
        sum = add(sum, sum_of_batch(vectors, element_bytes));
        load_batch(address, first, bytes, vectors);
    }
    sum = add(sum, sum_of_batch(vectors, element_bytes));
    sum = sum_threads(sum);
    group_sync_shared();
    return sum;
}

#endif
