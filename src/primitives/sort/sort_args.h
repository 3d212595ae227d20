// The arguments of the sort's kernels. The host includes this too.
#ifndef ZLANE_PRIMITIVES_SORT_SORT_ARGS_H
#define ZLANE_PRIMITIVES_SORT_SORT_ARGS_H

#include "primitives/common/order.h"
#include "primitives/sort/segments.h"

const uint DIGIT_BITS = 8;
const uint BINS = 1u << DIGIT_BITS;  // A thread for each.
const uint MAX_PASSES = 64 / DIGIT_BITS;

// The shape of a tile, from the device and its TUNING(). These are macros, as GLSL sizes arrays by them.
const uint SCARCE_SHARED_BYTES = 48 * 1024;
const uint MOST_SCARCE_WAVES = 8;  // More counters would leave scarce shared memory too little for keys.

// Each wave that holds keys needs a counter for each bin, so where waves are narrow only some of them do.
#define SORT_WAVES(shared_bytes, wave_size) \
    LESSER(PRIMITIVE_THREADS / (wave_size), \
           LESSER(TUNING(sort_waves), (shared_bytes) <= SCARCE_SHARED_BYTES ? MOST_SCARCE_WAVES : BINS))

// Words that a thread has room for, beside those counters and two small arrays.
#define TILE_WORDS(shared_bytes, waves) \
    LESSER(((shared_bytes)-4 * BINS * ((waves) + 2)) / (4 * PRIMITIVE_THREADS), TUNING(sort_words))
#define MOST_ROWS(shared_bytes, key_words, value_words)                                       \
    ((key_words) == 2                                              ? TUNING(sort_wide_rows)   \
     : (value_words) == 0 && (shared_bytes) <= SCARCE_SHARED_BYTES ? TUNING(sort_scarce_rows) \
                                                                   : TUNING(sort_narrow_rows))
// Keys that a thread holds, with their values.
#define SORT_ROWS(shared_bytes, waves, key_words, value_words)              \
    LESSER(TILE_WORDS(shared_bytes, waves) / ((key_words) + (value_words)), \
           MOST_ROWS(shared_bytes, key_words, value_words))
// The same in sort_bundles, where each key has one more word. Short tiles let more groups be resident.
#define BUNDLE_ROWS(shared_bytes, waves, key_words) \
    LESSER(TILE_WORDS(shared_bytes, waves) / ((key_words) + 1), 16u)

const uint SHORT_ROWS_KEYS = 4 * PRIMITIVE_THREADS;  // The most in a bundle of sort_short_rows.
const uint LONGEST_SHORT_ROW = 96;

const uint COUNTING_ROWS = 16;

// What is zeroed before a one-sweep sort:
// a histogram and a ticket for each pass, then the first pass's states.
const uint SORT_TICKETS = MAX_PASSES * BINS;
const uint SORT_HEADER_WORDS = SORT_TICKETS + 32;

// The bits are cut into digits of equal width, bar the last.
struct Digits {
    uint begin_bit;
    uint end_bit;
    uint width;
    uint passes;
};

struct SortArrays {
    Address keys;
    Address sorted_keys;
    Address values;  // NO_ADDRESS for none, or for indices.
    Address sorted_values;
};

struct SortArgs {
    PlannedCount count;  // Of the keys, or with `segments` of the tiles.
    SortArrays arrays;
    KeyOrder order;
    Digits digits;
    Address header;      // NO_ADDRESS if `table` already holds where each tile's bins go.
    Address table;       // A word for each bin of each tile.
    Address next_table;  // The next pass's, to be zeroed; 0 for none.
    Address segments;    // A LongSegment for each tile; 0 for a whole sort.
    uint pass;
    uint tile_size;
    uint widens_values;  // Indices go through the passes in 32 bits, and the last may store them in 64.
    uint unused;
};

struct BundleArgs {
    CountArg count;
    SortArrays arrays;
    KeyOrder order;
    Digits digits;
    SegmentsArg segments;
    uint value_bytes;
    uint unused;
};

struct Digit {
    uint shift;
    uint mask;
};

FN Digit digit_of_pass(Digits digits, uint pass) {
    uint begin = min(digits.begin_bit + pass * digits.width, digits.end_bit);
    uint width = min(digits.end_bit - begin, digits.width);
    Digit digit = {width == 0 ? 0 : begin, (1u << width) - 1};
    return digit;
}

FN uint bin_of(uint key, Digit digit) { return key >> digit.shift & digit.mask; }
FN uint bin_of(u64 key, Digit digit) { return uint(key >> digit.shift) & digit.mask; }

// Between passes, keys stay in their ordered form.
FN KeyOrder order_if(bool applies, KeyOrder order) {
    uint all_or_none = applies ? ~0u : 0u;
    KeyOrder chosen = {order.flip & all_or_none, order.negative_flip & all_or_none,
                       order.nan_rotation & all_or_none, order.key_bytes};
    return chosen;
}
FN KeyOrder source_order(SortArgs args) { return order_if(args.pass == 0, args.order); }
FN KeyOrder target_order(SortArgs args) { return order_if(args.pass + 1 == args.digits.passes, args.order); }

#endif
