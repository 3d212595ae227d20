// Finds the sum of all the tiles before a group's own, within the dispatch that sums them. This is decoupled
// look-back (Merrill and Garland, 2016), with the fallback of Smith, Levien and Owens (2025).
//
// Each tile has a *state* in scratch, which starts as TILE_PENDING. Its group publishes the tile's own sum
// there, as TILE_ALONE. The group then adds up the earlier states, the nearest first, until it meets one that
// is TILE_INCLUSIVE, and publishes its own inclusive sum in turn. In this example the group of tile 5 finds
// 2 + 7 + 30 = 39, and publishes 43:
//
//     tile     0          1        2          3      4      5
//     kind     inclusive  alone    inclusive  alone  alone  alone
//     sum      10         12       30         7      2      4
//
// A pending tile has to be waited for, but a GPU need not run its group while this one waits. So a group that
// has waited long enough falls back on summing that tile itself, from the input.
//
// The includer defines:
//   SUM_WORDS, SUM_KIND                             what is summed: see sum.h
//   TileSource                                      a struct of what the next function needs
//   Sum thread_sum_of_tile(TileSource, uint tile)   this thread's part of the sum of a full tile
#ifndef ZLANE_PRIMITIVES_COMMON_LOOK_BACK_H
#define ZLANE_PRIMITIVES_COMMON_LOOK_BACK_H

#include "dialect/group.h"
#include "primitives/common/group_sums.h"
#include "primitives/common/look_back_args.h"

// The kinds of state.
const uint TILE_PENDING = 0;
const uint TILE_ALONE = 1;
const uint TILE_INCLUSIVE = 2;

TUNED(MOST_TILES_UNTICKETED, TUNING(unticketed_tiles));

// The first wave's Progress, for the rest of the group.
SHARED(Sum, found_before, 1);
SHARED(uint, found_unknown, 1);

// For the whole group: its next tile. A ticket hands tiles out in the order in which groups ask, so every
// earlier tile has a group that has started. A short scan would spend a tenth of its time on the ticket. So
// where there are few tiles, a group for each, and the fallback to rely on, each takes the tile of its index.
FN uint take_tile(LookBack chain, uint tiles) {
    if (tiles <= min(group_count(), MOST_TILES_UNTICKETED) && chain.patience != WAIT_FOREVER)
        return group_index();
    return group_broadcast(thread_index() == 0 ? atomic_add(WordArray(chain.states).at[0], 1u) : 0);
}

FN Address state_address(LookBack chain, uint tile) {
    return chain.states + u64(4 * (LOOK_BACK_HEADER_WORDS + TILE_STATE_WORDS * tile));
}

// For the whole group, or its first wave. Only a single word is sure to be stored atomically, so each word of
// a state holds the kind above 16 bits of the sum: 0x12345678 as TILE_ALONE is 0x00015678, 0x00011234. A tile
// has one sum of each kind, so words that agree on the kind belong together, in whatever order they arrive.
FN void publish(LookBack chain, uint tile, uint kind, Sum value) {
    if (thread_index() >= 2 * SUM_WORDS) return;
    uint bits = uint(u64(value) >> (16 * thread_index())) & 0xFFFF;
    store32_relaxed(state_address(chain, tile) + u64(4 * thread_index()), kind << 16 | bits);
}

// Returns the state's kind, which is TILE_PENDING if its words disagree. So a pair's load need not be atomic.
FN uint read_state(LookBack chain, uint tile, INOUT(Sum) value) {
    u64 pairs[SUM_WORDS];
    UNROLL
    for (uint word = 0; word < SUM_WORDS; ++word)
        pairs[word] = load64_relaxed(state_address(chain, tile) + u64(8 * word));
    uint kind = uint(pairs[0]) >> 16;
    value = 0;
    UNROLL
    for (uint word = 0; word < SUM_WORDS; ++word) {
        uint low = uint(pairs[word]);
        uint high = uint(pairs[word] >> 32);
        if (low >> 16 != kind || high >> 16 != kind) kind = TILE_PENDING;
        value |= Sum(high << 16 | (low & 0xFFFF)) << (32 * word);
    }
    return kind;
}

// How far back a look has come. The first `unknown` tiles have yet to be added, and `before` is the sum of
// those between them and the group's own.
struct Progress {
    Sum before;
    uint unknown;
};

// For one wave. Each lane reads a state, lane 0 the nearest, and the wave adds them up as far as the first
// that is pending or inclusive. It returns when no tile is unknown, or when the nearest unknown one has been
// pending for too long.
FN Progress add_published(LookBack chain, Progress progress) {
    uint waits = 0;
    while (progress.unknown != 0 && waits <= chain.patience) {
        Sum value = 0;
        uint kind = TILE_PENDING;
        if (lane_index() < progress.unknown)
            kind = read_state(chain, progress.unknown - 1 - lane_index(), value);
        bool reached = wave_exclusive_count(kind != TILE_ALONE) == 0;  // No nearer state ends the sum.
        bool summed = reached && kind != TILE_PENDING;
        uint tiles = wave_count(summed);
        progress.before = add(wave_read_last(wave_inclusive_sum(summed ? value : Sum(0))), progress.before);
        progress.unknown = wave_any(summed && kind == TILE_INCLUSIVE) ? 0 : progress.unknown - tiles;
        waits = tiles == 0 ? waits + 1 : 0;
    }
    return progress;
}

// For the whole group: the sum of the tiles before `tile`, whose `own` sum it has published as TILE_ALONE.
FN Sum look_back(LookBack chain, TileSource source, uint tile, Sum own) {
    Progress progress = {0, tile};
    for (;;) {
        if (wave_index() == 0) progress = add_published(chain, progress);
        if (progress.unknown == 0) publish(chain, tile, TILE_INCLUSIVE, add(progress.before, own));
        if (thread_index() == 0) {
            found_before[0] = progress.before;
            found_unknown[0] = progress.unknown;
        }
        group_sync_shared();
        if (found_unknown[0] == 0) return found_before[0];
        // The fallback: the group sums the nearest unknown tile, and then looks on from there.
        progress.unknown = per_lane(found_unknown[0]) - 1;
        progress.before = add(sum_threads(thread_sum_of_tile(source, progress.unknown)), progress.before);
    }
}

#endif
