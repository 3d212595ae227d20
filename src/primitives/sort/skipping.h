// Which digit a pass sorts by. A one-sweep sort skips digits on which all the keys agree.
//
// The host has already given each pass its arrays, which take turns as source and target. So passes are
// skipped two at a time, which leaves the keys where the next pass expects them. The first and the last pass
// always run, since they convert keys and indices. Here all keys agree on digits 1, 3 and 4:
//
//     pass     0         1   2   3         4         5
//     moves    in>spare  -   -   spare>out out>spare spare>out
//     digit    0         -   -   2         4         5
#ifndef ZLANE_PRIMITIVES_SORT_SKIPPING_H
#define ZLANE_PRIMITIVES_SORT_SKIPPING_H

#include "primitives/sort/sort_args.h"

const uint NO_DIGIT = MAX_PASSES;

// The number of the group's digit, or NO_DIGIT. Holding it in a register would leave fewer for keys.
SHARED(uint, chosen_digit, 1);

// `agreed` has a bit for each digit on which all the keys agree. The lowest of those are the ones skipped.
FN uint choose_digit(uint agreed, uint pass, uint passes) {
    uint skipped = min(count_ones(agreed), max(passes, 2u) - 2) & ~1u;
    if (skipped == 0) return pass;
    if (pass != 0 && pass <= skipped) return NO_DIGIT;
    uint digit = pass == 0 ? 0 : pass - skipped;
    for (uint lower = 0; lower <= digit && skipped != 0; ++lower) {
        uint is_skipped = agreed >> lower & 1;
        digit += is_skipped;
        skipped -= is_skipped;
    }
    return digit;
}

FN Digit current_digit(SortArgs args) { return digit_of_pass(args.digits, chosen_digit[0]); }

#endif
