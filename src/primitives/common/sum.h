// The number that a kernel adds up, held as its bits. The includer sets SUM_WORDS and SUM_IS_FLOAT.
#ifndef ZLANE_PRIMITIVES_COMMON_SUM_H
#define ZLANE_PRIMITIVES_COMMON_SUM_H

#include "primitives/common/count.h"

const uint SUM_BYTES = 4 * SUM_WORDS;

#if SUM_WORDS == 1
#define Sum uint
FN Sum load_sum(u64 array, uint index) { return load32(array + SUM_BYTES * u64(index)); }
FN void store_sum(u64 array, uint index, Sum value) { store32(array + SUM_BYTES * u64(index), value); }
#else
#define Sum u64
FN Sum load_sum(u64 array, uint index) { return load64(array + SUM_BYTES * u64(index)); }
FN void store_sum(u64 array, uint index, Sum value) { store64(array + SUM_BYTES * u64(index), value); }
#endif

#if SUM_IS_FLOAT
FN Sum add(Sum a, Sum b) { return bits_of(float_of(a) + float_of(b)); }
#else
FN Sum add(Sum a, Sum b) { return a + b; }
#endif

#endif
