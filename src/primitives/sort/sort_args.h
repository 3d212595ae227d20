// The arguments of the sort's kernels, and the shapes of their tiles. The host includes this too.
//
// It is a radix sort. Each *pass* orders the keys stably by one *digit*, from the lowest digit to the
// highest, and the keys that have the same digit make a *bin*. The kernels are:
//
//     count_all_digits, then scatter_tiles for each pass       the one-sweep sort
//     count_tile_digits, a scan and scatter_tiles, each pass   the sort that never waits
//     sort_bundles, sort_short_rows                            keys that one group or wave can sort alone
//     plan_segments                                            which of those takes each segment
#ifndef ZLANE_PRIMITIVES_SORT_SORT_ARGS_H
#define ZLANE_PRIMITIVES_SORT_SORT_ARGS_H

#include "primitives/common/order.h"
#include "primitives/sort/segments.h"

const uint DIGIT_BITS = 8;
const uint BINS = 1u << DIGIT_BITS;  // As many as a group has threads, so that each thread looks after one.
const uint MAX_PASSES = 64 / DIGIT_BITS;

// The shape of a tile follows from the device and its TUNING(). It is worked out in macros, since GLSL sizes
// arrays by the results. Shared memory is *scarce* if a group has no more than this.
const uint SCARCE_SHARED_BYTES = 48 * 1024;
const uint MOST_SCARCE_WAVES = 8;  // More counters would leave scarce shared memory too little for keys.

// How many waves of a group hold keys. Each of them needs a counter for each bin, so where waves are narrow,
// and therefore many, only some do.
#define SORT_WAVES(shared_bytes, wave_size) \
    LESSER(PRIMITIVE_THREADS / (wave_size), \
           LESSER(TUNING(sort_waves), (shared_bytes) <= SCARCE_SHARED_BYTES ? MOST_SCARCE_WAVES : BINS))

// How many words of keys and values a thread may hold. They must fit in shared memory beside those counters,
// and beside 2 * BINS words that are set aside for the smaller arrays.
#define TILE_WORDS(shared_bytes, waves) \
    LESSER(((shared_bytes)-4 * BINS * ((waves) + 2)) / (4 * PRIMITIVE_THREADS), TUNING(sort_words))
// The tuning table's limit on the keys that a thread holds.
#define MOST_ROWS(shared_bytes, key_words, value_words)                                       \
    ((key_words) == 2                                              ? TUNING(sort_wide_rows)   \
     : (value_words) == 0 && (shared_bytes) <= SCARCE_SHARED_BYTES ? TUNING(sort_scarce_rows) \
                                                                   : TUNING(sort_narrow_rows))
// How many keys a thread of scatter_tiles holds, each with its value.
#define SORT_ROWS(shared_bytes, waves, key_words, value_words)              \
    LESSER(TILE_WORDS(shared_bytes, waves) / ((key_words) + (value_words)), \
           MOST_ROWS(shared_bytes, key_words, value_words))
// The most where keys and values may be joined. Their runs are then long enough, and more rows were slower.
const uint MOST_JOINED_ROWS = 40;
// The most in a short tile. A sort of few keys takes these, to spread over the device and to fetch less code.
const uint SHORT_TILE_ROWS = 8;
// How many a thread of sort_bundles holds, where each key has a tag of one word. Short tiles let more groups
// be resident.
#define BUNDLE_ROWS(shared_bytes, waves, key_words) \
    LESSER(TILE_WORDS(shared_bytes, waves) / ((key_words) + 1), 16u)

const uint NETWORK_KEYS = 8;  // The keys that a lane of sort_short_rows holds. A row must fit in one wave.

// A row there takes 2 to this power lanes.
FN uint network_lane_bits(uint row_length) {
    uint bits = 0;
    while (NETWORK_KEYS << bits < row_length) ++bits;
    return bits;
}

const uint COUNTING_ROWS = 16;  // The keys that a thread of counting.h holds at once.

// The scratch that is zeroed before a one-sweep sort, in words:
//
//     | BINS for each digit: histograms | 32: a ticket for each pass | 32 | BINS for each tile: a table |
//     0                                 SORT_TICKETS                      SORT_HEADER_WORDS
//
// The word at SORT_AGREED has a bit for each digit on which all the keys agree. It has a cache line to
// itself, as reading it would otherwise wait for the tickets.
const uint SORT_TICKETS = MAX_PASSES * BINS;
const uint SORT_AGREED = SORT_TICKETS + 32;
const uint SORT_HEADER_WORDS = SORT_AGREED + 32;

// The bits that count, cut into one digit for each pass. All but the last have the same width: 20 bits make
// digits of 7, 7 and 6. The bits are numbered as the key is held, so a 16-bit key's start at 16.
struct Digits {
    uint begin_bit;
    uint end_bit;
    uint width;
    uint passes;
};

struct SortArrays {
    Address keys;
    Address sorted_keys;
    Address values;  // NULL_ADDRESS if there are none, or if they are the keys' indices.
    Address sorted_values;
};

// Keys and their values of one word may be *joined* while they are in scratch: each value follows its key in
// the keys' array. A bin then makes one long run of stores, and not two short ones.
const uint SOURCE_JOINED = 1;
const uint TARGET_JOINED = 2;

struct SortArgs {
    PlannedCount count;  // The number of keys or, where there are `segments`, of tiles.
    SortArrays arrays;
    KeyOrder order;
    Digits digits;
    Address header;      // The histograms and tickets of a one-sweep sort, or NULL_ADDRESS.
    Address table;       // A word for each bin of each tile: see bin_targets.h.
    Address next_table;  // The next pass's table, which this pass zeroes, or NULL_ADDRESS.
    Address segments;    // A LongSegment for each tile, or NULL_ADDRESS if the keys are sorted as a whole.
    uint pass;
    uint tile_size;
    uint widens_values;  // Indices go through the passes in 32 bits, and the last may store them in 64.
    uint joined;         // 0, SOURCE_JOINED or TARGET_JOINED.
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

// A sort in place may have a last pass with no bits left. All its keys are in bin 0, so it only copies them.
FN Digit digit_of_pass(Digits digits, uint pass) {
    uint begin = min(digits.begin_bit + pass * digits.width, digits.end_bit);
    uint width = min(digits.end_bit - begin, digits.width);
    Digit digit = {width == 0 ? 0 : begin, (1u << width) - 1};
    return digit;
}

FN uint bin_of(uint key, Digit digit) { return key >> digit.shift & digit.mask; }
FN uint bin_of(u64 key, Digit digit) { return uint(key >> digit.shift) & digit.mask; }

// `order`, or one that leaves keys as they are.
FN KeyOrder order_if(bool applies, KeyOrder order) {
    uint all_or_none = applies ? ~0u : 0u;
    KeyOrder chosen = {order.flip & all_or_none, order.negative_flip & all_or_none,
                       order.nan_rotation & all_or_none, order.key_bytes};
    return chosen;
}
// Keys stay in their ordered form between passes, so only the first converts what it loads, and only the last
// what it stores.
FN KeyOrder source_order(SortArgs args) { return order_if(args.pass == 0, args.order); }
FN KeyOrder target_order(SortArgs args) { return order_if(args.pass + 1 == args.digits.passes, args.order); }

#endif
