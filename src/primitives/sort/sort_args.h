// The arguments of the sort's kernels, and the order of keys. The host includes this too.
#ifndef ZLANE_PRIMITIVES_SORT_SORT_ARGS_H
#define ZLANE_PRIMITIVES_SORT_SORT_ARGS_H

#include "primitives/common/count.h"

const uint DIGIT_BITS = 8;
const uint BINS = 1u << DIGIT_BITS;  // A thread for each.
const uint MAX_PASSES = 64 / DIGIT_BITS;

// The shape of a tile, from the device and its TUNING(). These are macros, as GLSL sizes arrays by them.
const uint SCARCE_SHARED_BYTES = 48 * 1024;
const uint MOST_SCARCE_WAVES = 8;  // With more, sort_one_tile may not fit in scarce shared memory.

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
const uint ONE_TILE_ROWS = 8;

const uint COUNTING_ROWS = 16;

// What is zeroed before a one-sweep sort:
// a histogram and a ticket for each pass, then the first pass's states.
const uint SORT_TICKETS = MAX_PASSES * BINS;
const uint SORT_HEADER_WORDS = SORT_TICKETS + 32;

// Keys are sorted in an unsigned form: `key ^ flip`, and if the top bit of the key is set, `^ negative_flip`
// too. The second has no top bit itself. A 32-bit key uses the low halves.
struct KeyOrder {
    u64 flip;
    u64 negative_flip;
};

// The bits are cut into digits of equal width, bar the last.
struct Digits {
    uint begin_bit;
    uint end_bit;
    uint width;
    uint passes;
};

struct SortArrays {
    u64 keys;
    u64 sorted_keys;
    u64 values;
    u64 sorted_values;
};

struct SortArgs {
    CountArg count;
    SortArrays arrays;
    KeyOrder order;
    Digits digits;
    u64 header;      // 0 if `table` already holds where each tile's bins go.
    u64 table;       // A word for each bin of each tile.
    u64 next_table;  // The next pass's, to be zeroed; 0 for none.
    uint pass;
    uint tile_size;
};

struct OneTileArgs {
    CountArg count;
    SortArrays arrays;
    KeyOrder order;
    Digits digits;
    uint key_bytes;
    uint value_bytes;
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

// Between passes, keys stay in their unsigned form.
FN KeyOrder order_if(bool applies, KeyOrder order) {
    KeyOrder chosen = {applies ? order.flip : u64(0), applies ? order.negative_flip : u64(0)};
    return chosen;
}
FN KeyOrder source_order(SortArgs args) { return order_if(args.pass == 0, args.order); }
FN KeyOrder target_order(SortArgs args) { return order_if(args.pass + 1 == args.digits.passes, args.order); }
FN bool changes_keys(KeyOrder order) { return (order.flip | order.negative_flip) != 0; }

FN uint flip_negative(uint key, KeyOrder order) {
    return key ^ (uint(int(key) >> 31) & uint(order.negative_flip));
}
FN u64 flip_negative(u64 key, KeyOrder order) {
    return key ^ (int(key >> 32) < 0 ? order.negative_flip : u64(0));
}

FN uint to_ordered(uint key, KeyOrder order) { return flip_negative(key, order) ^ uint(order.flip); }
FN u64 to_ordered(u64 key, KeyOrder order) { return flip_negative(key, order) ^ order.flip; }
FN uint from_ordered(uint key, KeyOrder order) { return flip_negative(key ^ uint(order.flip), order); }
FN u64 from_ordered(u64 key, KeyOrder order) { return flip_negative(key ^ order.flip, order); }

#endif
