// For inputs so short that a launch costs more than reading them: each group sums all that comes before its
// tile itself. So no state has to be zeroed first, and no group waits.
//
// The includer defines `Sum sum_of_vector(uvec4, uint element_bytes)`, which gives 0 for zeros.
#ifndef ZLANE_PRIMITIVES_COMMON_SUM_PREFIX_H
#define ZLANE_PRIMITIVES_COMMON_SUM_PREFIX_H

#include "primitives/common/group_sums.h"

const uint VECTORS_IN_FLIGHT = 16;
const uint PORTION_BYTES = 16 * VECTORS_IN_FLIGHT * PRIMITIVE_THREADS;

struct Vectors {
    uvec4 at[VECTORS_IN_FLIGHT];
};

// The thread's part of the batch that starts at `first`, with zeros from `end` on.
FN void load_portion(Address address, uint first, uint end, INOUT(Vectors) vectors) {
    first += 16 * thread_index();
    UNROLL
    for (uint i = 0; i < VECTORS_IN_FLIGHT; ++i) {
        uvec4 vector = {0, 0, 0, 0};
        if (first + 16 * i * PRIMITIVE_THREADS < end)
            vector = load128(address + first + u64(16 * i * PRIMITIVE_THREADS));
        vectors.at[i] = vector;
    }
}

FN Sum sum_of_portion(INOUT(Vectors) vectors, uint element_bytes) {
    Sum sum = 0;
    UNROLL
    for (uint i = 0; i < VECTORS_IN_FLIGHT; ++i) sum = add(sum, sum_of_vector(vectors.at[i], element_bytes));
    return sum;
}

// Of the `bytes` at `address`, both multiples of 16. For the whole group; sum_waves() may follow at once.
FN Sum sum_prefix(Address address, uint bytes, uint element_bytes) {
    // A batch is summed in the turn after its loads, or compilers would put each sum next to its load.
    Sum sum = 0;
    Vectors vectors;
    load_portion(address, 0, bytes, vectors);
    for (uint first = PORTION_BYTES; first < bytes; first += PORTION_BYTES) {
        sum = add(sum, sum_of_portion(vectors, element_bytes));
        load_portion(address, first, bytes, vectors);
    }
    sum = add(sum, sum_of_portion(vectors, element_bytes));
    sum = sum_threads(sum);
    group_sync_shared();
    return sum;
}

#endif
