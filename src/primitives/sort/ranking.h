// Sorting a tile by one digit, into shared memory.
// The includer sets KEY_WORDS, RANKING_WAVES, ROWS, and STAGED_WORDS an element.
//
// Each wave holds a run of rows, a key a lane. The waves count their digits first; that gives each wave the
// place of its first key in each bin, and the tile its histogram, early enough to publish before the slow
// part. Then a row at a time, each key's place is its bin's counter plus the
// number of lower lanes with the same digit.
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
BULK_SHARED(uint, staged,
            STAGED_WORDS* ROWS* RANKING_THREADS);  // All first words, then all second words...

FN bool holds_keys() { return RANKING_THREADS == PRIMITIVE_THREADS || wave_index() < RANKING_WAVES; }

// In the tile, of this thread's key of a row, if each wave holds so many `rows`.
FN uint held_index(uint row, uint rows) { return (wave_index() * rows + row) * WAVE_SIZE + lane_index(); }

FN uint staged_index(uint word, uint place) { return word * ROWS * RANKING_THREADS + place; }

// A key or a value of 0 to 2 `words`, from word `first` of its element on.
FN void stage(uint place, uint first, uint words, u64 bits) {
    if (words >= 1) staged[staged_index(first, place)] = uint(bits);
    if (words == 2) staged[staged_index(first + 1, place)] = uint(bits >> 32);
}

FN u64 unstage(uint place, uint first, uint words) {
    u64 high = words == 2 ? staged[staged_index(first + 1, place)] : 0;
    return high << 32 | (words >= 1 ? staged[staged_index(first, place)] : 0);
}

// Follow it with a group_sync_shared().
FN void clear_counters() {
    UNROLL
    for (uint wave = 0; wave < RANKING_WAVES; ++wave) bin_counters[wave * BINS + thread_index()] = 0;
}

FN void count_key(uint bin) { atomic_add(bin_counters[wave_index() * BINS + bin], 1u); }

FN uint group_exclusive_add(uint value) {
    uint inclusive = wave_inclusive_sum(value);
    return sum_waves(inclusive).before + inclusive - value;
}

// This thread's bin, in the tile.
struct Bin {
    uint start;
    uint size;
};

// For the whole group, once every key is counted: turns the counts into places.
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

// For a whole wave, with its rows in order.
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
