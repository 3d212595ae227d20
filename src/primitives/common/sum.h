// What a kernel adds up. A `Sum` is held as its bits, and add() combines two. For every kind of sum, add() is
// commutative and 0 is its identity.
//
// The includer defines:
//   SUM_WORDS   the words in a sum: 1 or 2
//   SUM_KIND    OF_INTEGERS, OF_FLOATS, MAXIMUM or COUNT_AND_MAXIMUM
#ifndef ZLANE_PRIMITIVES_COMMON_SUM_H
#define ZLANE_PRIMITIVES_COMMON_SUM_H

#include "primitives/common/count.h"

#define OF_INTEGERS 1
#define OF_FLOATS 2
#define MAXIMUM 3            // Of ordered forms (order.h). In a descending order it is the minimum.
#define COUNT_AND_MAXIMUM 4  // A sum in the lower word, and a maximum in the upper.

const uint SUM_BYTES = 4 * SUM_WORDS;

#if SUM_WORDS == 1
#define Sum uint
#else
#define Sum u64
#endif

#if SUM_KIND == OF_INTEGERS
FN Sum add(Sum a, Sum b) { return a + b; }
#elif SUM_KIND == OF_FLOATS
FN Sum add(Sum a, Sum b) { return bits_of(float_of(a) + float_of(b)); }
#elif SUM_KIND == MAXIMUM
FN Sum add(Sum a, Sum b) { return max(a, b); }
#elif SUM_KIND == COUNT_AND_MAXIMUM
FN Sum add(Sum a, Sum b) { return u64(max(uint(a >> 32), uint(b >> 32))) << 32 | (uint(a) + uint(b)); }
#endif

#endif
