// Counts keys by their digits, into histograms in shared memory. A thread loads COUNTING_ROWS keys at once,
// and then adds 1 to a bin for each key and each pass.
//
// The includer defines:
//   KEY_WORDS   the words in a key: 1 or 2
#ifndef ZLANE_PRIMITIVES_SORT_COUNTING_H
#define ZLANE_PRIMITIVES_SORT_COUNTING_H

#include "primitives/common/key.h"
#include "primitives/sort/sort_args.h"

SHARED(uint, histograms, MAX_PASSES* BINS);

struct Keys {
    Key at[COUNTING_ROWS];
};

// Counts a thread's first `rows` keys. Where that is a constant, there is no branch around each atomic.
FN void count_rows(SortArgs args, uint pass, INOUT(Keys) keys, uint rows) {
    Digit digit = digit_of_pass(args.digits, pass);
    UNROLL
    for (uint row = 0; row < COUNTING_ROWS; ++row) {
        if (row < rows) atomic_add(histograms[pass * BINS + bin_of(keys.at[row], digit)], 1u);
    }
}

// Loads keys in their ordered form. Past `end` the last key repeats, so that where `key_bytes` is a constant
// there is no branch between the loads.
FN void load_keys(SortArgs args, uint key_bytes, uint first, uint end, INOUT(Keys) keys) {
    UNROLL
    for (uint row = 0; row < COUNTING_ROWS; ++row) {
        uint index = min(first + row * PRIMITIVE_THREADS, end - 1);
        keys.at[row] = to_ordered(Key(load_element(args.arrays.keys, key_bytes, index)), source_order(args));
    }
}

// For the whole group: adds the keys from `begin` up to `end` to the histograms of the passes from
// `first_pass` up to `end_pass`.
FN void count_digits(SortArgs args, uint begin, uint end, uint first_pass, uint end_pass) {
    for (uint first = begin + thread_index(); first < end; first += COUNTING_ROWS * PRIMITIVE_THREADS) {
        Keys keys;
        if (has_half_keys(args.order)) {
            load_keys(args, 2, first, end, keys);
        } else {
            load_keys(args, 4 * KEY_WORDS, first, end, keys);
        }
        if (args.order.nan_rotation != 0) {
            UNROLL
            for (uint row = 0; row < COUNTING_ROWS; ++row)
                keys.at[row] = compared_form(keys.at[row], args.order);
        }
        uint rows = tiles_of(end - first, PRIMITIVE_THREADS);
        for (uint pass = first_pass; pass < end_pass; ++pass) {
            if (rows >= COUNTING_ROWS) {
                count_rows(args, pass, keys, COUNTING_ROWS);
            } else {
                count_rows(args, pass, keys, rows);
            }
        }
    }
}

#endif
