// Sorts a tile stably by one digit, from registers into shared memory.
//
// Each wave holds consecutive rows of the tile, a key in each lane, and has a counter of its own for each
// bin. There are three steps:
//
//  1. count_key(): each wave counts its keys in each bin.
//  2. place_bins(): a scan, by bin and then by wave, turns each count into the place of the wave's first key
//     in that bin. The bins' sizes are now known, and can be published before the slow step.
//  3. place_key(): a row at a time, each key's place is its bin's counter plus its rank, which is the number
//     of lower lanes with the same digit. The counter then moves past those keys.
//
// With two waves of four lanes, two rows each, and three bins:
//
//                       digits,     the wave's counts,   its counters before   places,
//                       by lane     by bin               the row, by bin       by lane
//     wave 0, row 0     2 0 2 1     3 2 3                0  5 11               11  0 12  5
//             row 1     0 2 1 0                          1  6 13                1 13  6  2
//     wave 1, row 0     1 1 0 2     2 4 2                3  7 14                7  8  3 14
//             row 1     0 2 1 1                          4  9 15                4 15  9 10
//
// The includer defines:
//   KEY_WORDS       the words in a key: 1 or 2
//   STAGED_WORDS    the words in an element, which is a key and whatever moves with it
//   RANKING_WAVES   how many of the group's waves hold keys
//   ROWS            the most rows that each of them holds
#ifndef ZLANE_PRIMITIVES_SORT_RANKING_H
#define ZLANE_PRIMITIVES_SORT_RANKING_H

#include "primitives/common/key.h"
#include "primitives/sort/sort_args.h"

#define SUM_WORDS 1
#define SUM_KIND OF_INTEGERS
#include "primitives/common/group_sums.h"

STATIC_ASSERT(BINS == PRIMITIVE_THREADS);

TUNED(RANKING_THREADS, RANKING_WAVES* WAVE_SIZE);

SHARED(uint, bin_counters, RANKING_WAVES* BINS);
// The sorted tile: the first word of every element, then the second word of every element, and so on.
BULK_SHARED(uint, staged, STAGED_WORDS* ROWS* RANKING_THREADS);

FN bool holds_keys() { return RANKING_THREADS == PRIMITIVE_THREADS || wave_index() < RANKING_WAVES; }

// The index in the tile of this thread's key in a row, where each wave holds this many `rows`.
FN uint held_index(uint row, uint rows) { return (wave_index() * rows + row) * WAVE_SIZE + lane_index(); }

FN uint staged_index(uint word, uint place) { return word * ROWS * RANKING_THREADS + place; }

// Stores a key or a value of 0 to 2 `words` in the element at `place`, from the element's word `first` on.
FN void stage(uint place, uint first, uint words, u64 bits) {
    if (words >= 1) staged[staged_index(first, place)] = uint(bits);
    if (words == 2) staged[staged_index(first + 1, place)] = uint(bits >> 32);
}

FN u64 unstage(uint place, uint first, uint words) {
    u64 high = words == 2 ? staged[staged_index(first + 1, place)] : 0;
    return high << 32 | (words >= 1 ? staged[staged_index(first, place)] : 0);
}

// For the whole group. A group_sync_shared() must come before the first count_key().
FN void clear_counters() {
    UNROLL
    for (uint wave = 0; wave < RANKING_WAVES; ++wave) bin_counters[wave * BINS + thread_index()] = 0;
}

FN void count_key(uint bin) { atomic_add(bin_counters[wave_index() * BINS + bin], 1u); }

FN uint group_exclusive_add(uint value) {
    uint inclusive = wave_inclusive_sum(value);
    return sum_waves(inclusive).before + inclusive - value;
}

// Where this thread's bin lies in the sorted tile.
struct Bin {
    uint start;
    uint size;
};

// For the whole group, once every key is counted. Thread b turns the waves' counts of bin b into places.
FN Bin place_bins() {
    group_sync_shared();
    TUNED_ARRAY(uint, in_earlier_waves, RANKING_WAVES);
    Bin bin = {0, 0};
    UNROLL
    for (uint wave = 0; wave < RANKING_WAVES; ++wave) {
        in_earlier_waves[wave] = bin.size;
        bin.size += bin_counters[wave * BINS + thread_index()];
    }
    bin.start = group_exclusive_add(bin.size);
    UNROLL
    for (uint wave = 0; wave < RANKING_WAVES; ++wave) {
        bin_counters[wave * BINS + thread_index()] = bin.start + in_earlier_waves[wave];
    }
    group_sync_shared();
    return bin;
}

// For a whole wave, which must take its rows in order. Of the lanes that share a bin, the last moves the
// counter on, once all have read it.
FN uint place_key(uint bin) {
    bool last = false;
    uint counter = wave_index() * BINS + bin;
    uint place = wave_rank(bin, last);
    place += bin_counters[counter];
    wave_sync_shared();
    if (last) bin_counters[counter] = place + 1;
    wave_sync_shared();
    return place;
}

#endif
