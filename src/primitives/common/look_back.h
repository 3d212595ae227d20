// The sum of all earlier tiles in a single pass: decoupled look-back (Merrill and Garland, 2016), with the
// fallback of Smith, Levien and Owens (2025),
// in which a group that has waited long enough sums the stalled tile itself.
//
// A tile publishes its own sum, and later the sum up to and including itself. Each 32-bit word of its state
// holds 16 bits of the value and the kind, so words need no ordering among them:
// a state counts if they agree on the kind.
//
// The includer defines TileSource, and `Sum thread_sum_of_tile(TileSource, uint tile)`:
// this thread's part of a whole tile.
#ifndef ZLANE_PRIMITIVES_COMMON_LOOK_BACK_H
#define ZLANE_PRIMITIVES_COMMON_LOOK_BACK_H

#include "dialect/group.h"
#include "primitives/common/group_sums.h"
#include "primitives/common/look_back_args.h"

const uint TILE_PENDING = 0;
const uint TILE_ALONE = 1;
const uint TILE_INCLUSIVE = 2;

TUNED(MOST_TILES_UNTICKETED, TUNING(unticketed_tiles));

SHARED(Sum, found_before, 1);
SHARED(uint, found_unknown, 1);

// Tiles are handed out in the order in which groups ask, so every earlier tile has a group that has started.
// A short scan would spend a tenth of its time on that, and relies on the fallback instead, if it may.
FN uint take_tile(LookBack chain, uint tiles) {
    if (tiles <= min(group_count(), MOST_TILES_UNTICKETED) && chain.patience != WAIT_FOREVER)
        return group_index();
    return group_broadcast(thread_index() == 0 ? atomic_add(WordArray(chain.states).at[0], 1u) : 0);
}

FN Address state_address(LookBack chain, uint tile, uint word) {
    return chain.states + u64(4 * LOOK_BACK_HEADER_WORDS + 8 * (SUM_WORDS * tile + word));
}

FN void publish(LookBack chain, uint tile, uint kind, Sum value) {
    if (thread_index() >= SUM_WORDS) return;
    uint bits = uint(u64(value) >> (32 * thread_index()));
    u64 high = kind << 16 | bits >> 16;
    store64_relaxed(state_address(chain, tile, thread_index()), high << 32 | (kind << 16 | (bits & 0xFFFF)));
}

// Returns the kind.
FN uint read_state(LookBack chain, uint tile, INOUT(Sum) value) {
    u64 pairs[SUM_WORDS];
    UNROLL
    for (uint word = 0; word < SUM_WORDS; ++word)
        pairs[word] = load64_relaxed(state_address(chain, tile, word));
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

// The sum of the tiles from `unknown` up to the group's own.
struct Progress {
    Sum before;
    uint unknown;
};

// For one wave, whose lanes read a tile each, the nearest first. It stops when no tile is unknown, or when
// the nearest has been pending for too long.
FN Progress add_published(LookBack chain, Progress progress) {
    uint waits = 0;
    while (progress.unknown != 0 && waits <= chain.patience) {
        Sum value = 0;
        uint kind = TILE_PENDING;
        if (lane_index() < progress.unknown)
            kind = read_state(chain, progress.unknown - 1 - lane_index(), value);
        bool reached = wave_exclusive_count(kind != TILE_ALONE) == 0;
        bool summed = reached && kind != TILE_PENDING;
        uint tiles = wave_count(summed);
        progress.before = add(wave_read_last(wave_inclusive_sum(summed ? value : Sum(0))), progress.before);
        progress.unknown = wave_any(summed && kind == TILE_INCLUSIVE) ? 0 : progress.unknown - tiles;
        waits = tiles == 0 ? waits + 1 : 0;
    }
    return progress;
}

// The sum of all before a tile, which has published its own as TILE_ALONE. For the whole group.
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
        progress.unknown = per_lane(found_unknown[0]) - 1;
        progress.before = add(sum_threads(thread_sum_of_tile(source, progress.unknown)), progress.before);
    }
}

#endif
