// The type of a key. The includer sets KEY_WORDS.
#ifndef ZLANE_PRIMITIVES_SORT_KEY_H
#define ZLANE_PRIMITIVES_SORT_KEY_H

#include "primitives/sort/sort_args.h"

#if KEY_WORDS == 1
#define Key uint
#else
#define Key u64
#endif

// Of an array whose elements have 1 or 2 `words`.
FN u64 element_address(u64 array, uint words, uint index) { return array + u64(4 * words) * index; }

FN u64 load_element(u64 array, uint words, uint index) {
    u64 address = element_address(array, words, index);
    return words == 1 ? u64(load32(address)) : load64(address);
}

FN void store_element(u64 array, uint words, uint index, u64 value) {
    if (words == 1) store32(element_address(array, words, index), uint(value));
    if (words == 2) store64(element_address(array, words, index), value);
}

#endif
