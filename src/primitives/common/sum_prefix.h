// What short inputs do instead of a look-back: each group reads and sums all that comes before its tile. No
// state has to be zeroed first, which saves a dispatch that would cost more than the reading, and
// no group waits.
//
// The includer defines:
//   SUM_WORDS, SUM_KIND                            what is summed: see sum.h
//   Sum sum_of_vector(uvec4, uint element_bytes)   the sum of a vector's elements; 0 for a vector of zeros
#ifndef ZLANE_PRIMITIVES_COMMON_SUM_PREFIX_H
#define ZLANE_PRIMITIVES_COMMON_SUM_PREFIX_H

#include "primitives/common/group_sums.h"

const uint VECTORS_IN_FLIGHT = 16;
const uint PORTION_BYTES = 16 * VECTORS_IN_FLIGHT * PRIMITIVE_THREADS;  // What a group loads at once.

struct Vectors {
    uvec4 at[VECTORS_IN_FLIGHT];
};

// This thread's vectors of the portion that starts at byte `first`. From byte `end` on they are zeros.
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

// For the whole group: the sum of the `bytes` at `address`, which are both multiples of 16. It ends with a
// barrier, so sum_waves() may follow at once.
FN Sum sum_prefix(Address address, uint bytes, uint element_bytes) {
    // A portion is summed in the iteration after its loads. Otherwise compilers put each addition next to
    // its load, and the loads wait for each other.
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
