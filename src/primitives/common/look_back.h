// The sum of all earlier tiles in a single pass: decoupled look-back (Merrill and Garland, 2016), with the
// fallback of Smith, Levien and Owens (2025), in which a group that has waited long enough sums the stalled
// tile itself.
//
// A tile publishes its own sum, and later the sum up to and including itself. Each 32-bit word of its state
// holds 16 bits of the value and the kind, so words need no ordering among them: a state counts if they agree
// on the kind.
//
// The includer defines TileSource, and `Sum sum_of_share(TileSource, uint tile)`: this thread's part of a
// whole tile.
#ifndef ZLANE_PRIMITIVES_COMMON_LOOK_BACK_H
#define ZLANE_PRIMITIVES_COMMON_LOOK_BACK_H

#include "dialect/group.h"
#include "primitives/common/group_sums.h"
#include "primitives/common/look_back_args.h"

const uint TILE_PENDING = 0;
const uint TILE_ALONE = 1;
const uint TILE_INCLUSIVE = 2;

// States read at a time. The window must move faster than tiles finish, which takes more than one wave's
// worth.
const uint WINDOW_TILES = 128;

SHARED(Sum, window_sums, WINDOW_TILES / 4);
SHARED(uint, window_stops, WINDOW_TILES / 4);

// Tiles are handed out in the order in which groups ask, so every earlier tile has a group that has started.
FN uint take_tile(LookBack chain) {
    return group_broadcast(thread_index() == 0 ? atomic_add(WordArray(chain.states).at[0], 1u) : 0);
}

FN u64 state_address(LookBack chain, uint tile, uint word) {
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

// A thread reads a tile, the nearest first. Each wave leaves the sum of its tiles up to one that is not
// alone, and how far that got: `tiles summed * 4 + the kind that stopped it`, where TILE_ALONE is for not
// stopping.
FN void read_window(LookBack chain, uint unknown) {
    Sum value = 0;
    uint kind = TILE_INCLUSIVE;
    if (thread_index() < unknown) kind = read_state(chain, unknown - 1 - thread_index(), value);
    bool reached = wave_exclusive_count(kind != TILE_ALONE) == 0;
    bool summed = reached && kind != TILE_PENDING;
    uint tiles = wave_count(summed);
    Sum sum = wave_inclusive_sum(summed ? value : Sum(0));
    if (lane_index() == WAVE_SIZE - 1) window_sums[wave_index()] = sum;
    if (reached && (kind != TILE_ALONE || lane_index() == WAVE_SIZE - 1))
        window_stops[wave_index()] = 4 * tiles + kind;
}

// Publishes a tile's sum, and returns that of all before it. For the whole group.
FN Sum look_back(LookBack chain, TileSource source, uint tile, Sum own) {
    publish(chain, tile, TILE_ALONE, own);
    Sum before = 0;
    uint unknown = tile;  // Tiles from here on are in `before`.
    uint waits = 0;
    while (unknown != 0) {
        if (thread_index() < WINDOW_TILES) read_window(chain, unknown);
        group_sync_shared();
        uint kind = TILE_ALONE;
        for (uint wave = 0; wave < WINDOW_TILES / WAVE_SIZE && kind == TILE_ALONE; ++wave) {
            uint tiles = window_stops[wave] / 4;
            kind = window_stops[wave] % 4;
            before = add(window_sums[wave], before);
            unknown = kind == TILE_INCLUSIVE ? 0 : unknown - tiles;
            if (tiles != 0) waits = 0;
        }
        if (unknown == 0) break;
        group_sync_shared();
        if (kind == TILE_PENDING && chain.patience != WAIT_FOREVER && ++waits > chain.patience) {
            --unknown;
            before = add(sum_threads(sum_of_share(source, unknown)), before);
        }
    }
    publish(chain, tile, TILE_INCLUSIVE, add(before, own));
    return before;
}

#endif
