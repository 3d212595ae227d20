// Loads and stores of a scan's elements. Memory always holds them in their own type, even between two
// dispatches. For a minimum or a maximum, registers hold their ordered form (order.h).
//
// The includer defines:
//   SUM_WORDS, SUM_KIND   what is summed: see sum.h
#ifndef ZLANE_PRIMITIVES_SCAN_ELEMENTS_H
#define ZLANE_PRIMITIVES_SCAN_ELEMENTS_H

#include "primitives/common/sum.h"
#include "primitives/scan/scan_args.h"

FN Sum to_sum(Sum element, KeyOrder order) {
    return SUM_KIND == MAXIMUM ? to_ordered(element, order) : element;
}
FN Sum from_sum(Sum sum, KeyOrder order) { return SUM_KIND == MAXIMUM ? from_ordered(sum, order) : sum; }

#if SUM_WORDS == 1
#define LOAD_BITS load32
#define STORE_BITS store32
#else
#define LOAD_BITS load64
#define STORE_BITS store64
#endif

FN Sum load_sum(Address array, uint index, KeyOrder order) {
    return to_sum(LOAD_BITS(array + SUM_BYTES * u64(index)), order);
}
// The element as it is in memory or, if it is not `present`, the one whose sum is 0. Callers convert a row of
// these afterwards, since a conversion inside the branch would make each load wait for the one before.
FN Sum load_unconverted(bool present, Address array, uint index, KeyOrder order) {
    Sum padding = from_sum(Sum(0), order);
    return present ? LOAD_BITS(array + SUM_BYTES * u64(index)) : padding;
}
FN void store_sum(Address array, uint index, Sum sum, KeyOrder order) {
    STORE_BITS(array + SUM_BYTES * u64(index), from_sum(sum, order));
}

#endif
