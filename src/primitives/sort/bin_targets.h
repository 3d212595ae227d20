// Finds each bin's *target*: where in the output a tile's keys of that bin go. Thread b does so for bin b.
//
// A pass that never waits looks it up in a table that has been scanned (tile.h). A one-sweep pass looks back
// for it (Adinets and Merrill, 2022), and its table holds a *state* for each bin of each tile:
//
//     0                       pending
//     1 + size                the tile has `size` keys in the bin
//     FIRST_INCLUSIVE + end   the tile's keys of the bin end at `end` in the output
//
// A thread adds up the earlier tiles' sizes, the nearest first, until it meets an end. Tile 0 publishes only
// its ends, which it works out from the histogram of all the keys. Here the lower bins have 100 keys in all,
// and tile 3 finds the target 4 + 2 + 105 = 111:
//
//     tile     0                       1       2       3
//     size     5                       2       4       3
//     state    FIRST_INCLUSIVE + 105   1 + 2   1 + 4   1 + 3, and then FIRST_INCLUSIVE + 114
//
// On a device that promises no forward progress, a group that has waited long enough for an earlier tile
// counts that tile's keys itself, as in look_back.h. That is safe since no pass writes the array it reads.
//
// The includer defines:
//   KEY_WORDS, STAGED_WORDS, RANKING_WAVES, ROWS   the shape of a tile: see ranking.h
//   FORM, MAY_JOIN                                 the kind of variant: see scatter_tiles.h
#ifndef ZLANE_PRIMITIVES_SORT_BIN_TARGETS_H
#define ZLANE_PRIMITIVES_SORT_BIN_TARGETS_H

#include "primitives/sort/ranking.h"
#include "primitives/sort/skipping.h"
#include "primitives/sort/tile.h"

// It is above 1 + the size of any tile. No bits are set aside for a state's kind, since an end can be as
// high as 2^31.
const uint FIRST_INCLUSIVE = 0x10000;
// How many states a thread loads at once. Small tiles follow each other quickly, so more of them lie between
// a tile and the nearest that has published its ends.
TUNED(LONG_TILE_STATES, ROWS* STAGED_WORDS <= TUNING(sort_scarce_rows) ? 4u : 2u);
TUNED(STATES_IN_FLIGHT, FORM == 2 ? 8u : MAY_JOIN ? 4u : LONG_TILE_STATES);
TUNED(PATIENCE, TUNING(patience));

// For each bin, what to add to a key's place in the sorted tile to get its place in the output.
SHARED(uint, bin_targets, BINS);

// How many tiles lie between the group's own and the nearest that a thread has given up waiting for.
SHARED(uint, nearest_stall, 1);
const uint NO_STALL = 0xFFFFFFFFu;

FN Address state_address(Address table, uint tile) {
    return table + u64(4 * BINS) * tile + u64(4 * thread_index());
}

// How far back a thread's look has come. The first `unknown` tiles have yet to be added, and `before` counts
// the bin's keys between them and the group's own tile. Once none is unknown, `before` is the target.
struct Progress {
    uint before;
    uint unknown;
};

// Returns when no tile is unknown or, without forward progress, when the nearest unknown one has been pending
// for too long.
FN Progress add_published(Address table, Progress progress) {
    uint start = progress.before;
    uint tile = progress.unknown;
    uint waits = 0;
    while (tile != 0 && (FORWARD_PROGRESS || waits <= PATIENCE)) {
        TUNED_ARRAY(uint, states, STATES_IN_FLIGHT);
        uint common_bits = ~0u;
        UNROLL
        for (uint i = 0; i < STATES_IN_FLIGHT; ++i) {
            states[i] = load32_relaxed(state_address(table, tile - min(i + 1, tile)));
            common_bits &= states[i];
        }
        waits = states[0] == 0 ? waits + 1 : 0;
        // This is true until a state is pending, or was an end. No state has every bit set, but asking keeps
        // nvcc from saving registers by loading each only when it has used the one before.
        bool unbroken = STATES_IN_FLIGHT <= 4 || common_bits != ~0u;
        UNROLL
        for (uint i = 0; i < STATES_IN_FLIGHT; ++i) {
            unbroken = unbroken && tile != 0 && states[i] != 0;
            if (unbroken) {
                start += states[i] - (states[i] >= FIRST_INCLUSIVE ? FIRST_INCLUSIVE : 1);
                tile = states[i] >= FIRST_INCLUSIVE ? 0 : tile - 1;
            }
        }
    }
    Progress reached = {start, tile};
    return reached;
}

// For the whole group: the target of this thread's bin in tile 0, which is the number of keys in lower bins.
FN uint target_in_tile_0(SortArgs args) {
    return group_exclusive_add(WordArray(args.header).at[chosen_digit[0] * BINS + thread_index()]);
}

FN void publish_end(SortArgs args, uint tile, uint end) {
    store32_relaxed(state_address(args.table, tile), FIRST_INCLUSIVE + end);
}

// A key that is joined to its value is aligned only to a word.
FN Key load_source_key(SortArgs args, uint index) {
    if (!MAY_JOIN || args.joined != SOURCE_JOINED) return load_key(args.arrays.keys, args.order, index);
    Address element = element_address(args.arrays.keys, 4 * STAGED_WORDS, index);
    u64 high = KEY_WORDS == 2 ? load32(element + 4) : 0;
    return Key(high << 32 | load32(element));
}

// For the whole group: the size of this thread's bin in an earlier tile, which is therefore a full one. The
// counters are `bin_targets`, which is not in use yet.
FN uint count_stalled_tile(SortArgs args, uint tile) {
    Digit digit = current_digit(args);
    bin_targets[thread_index()] = 0;
    group_sync_shared();
    if (thread_index() == 0) nearest_stall[0] = NO_STALL;  // Every thread has read it.
    for (uint index = thread_index(); index < args.tile_size; index += PRIMITIVE_THREADS) {
        Key key = load_source_key(args, tile * args.tile_size + index);
        atomic_add(bin_targets[bin_of(compared_form(to_ordered(key, source_order(args)), args.order), digit)],
                   1u);
    }
    group_sync_shared();
    return bin_targets[thread_index()];
}

// For the whole group, in any tile but the first. A stalled group may have published some bins and not
// others, so threads can give up at different tiles. The group counts the nearest of those, the threads that
// were waiting for it add their counts, and all look on.
FN uint look_back_with_fallback(SortArgs args, uint tile, uint size) {
    Progress progress = {0, tile};
    bool published = false;
    for (;;) {
        progress = add_published(args.table, progress);
        if (progress.unknown != 0) {
            atomic_min(nearest_stall[0], tile - progress.unknown);
        } else if (!published) {
            publish_end(args, tile, progress.before + size);
            published = true;
        }
        group_sync_shared();
        uint distance = per_lane(nearest_stall[0]);
        if (distance == NO_STALL) return progress.before;
        uint stalled = tile - 1 - distance;
        uint keys = count_stalled_tile(args, stalled);
        if (stalled == 0) keys += target_in_tile_0(args);
        if (progress.unknown == stalled + 1) {
            progress.before += keys;
            progress.unknown = stalled;
        }
    }
}

// For the whole group: the target of this thread's bin, which has `size` keys. It also publishes the bin's
// end, and zeroes the same state in the next pass's table.
FN uint look_back_for_bin_target(SortArgs args, uint tile, uint size) {
    uint start = 0;
    if (FORWARD_PROGRESS || tile == 0) {
        Progress none = {0, tile};
        start = add_published(args.table, none).before;
        if (tile == 0) start = target_in_tile_0(args);
        publish_end(args, tile, start + size);
    } else {
        start = look_back_with_fallback(args, tile, size);
    }
    if (args.next_table != NULL_ADDRESS) store32(state_address(args.next_table, tile), 0);
    return start;
}

// The target from the scanned table. One scan runs through the words of all the segments, so what it had
// reached at the start of this segment is taken off.
FN uint look_up_bin_target(SortArgs args, Tile tile) {
    uint earlier_segments = uint(load_element(args.table, 4, BINS * tile.segment.first_tile));
    return tile.segment.first_key + uint(load_element(args.table, 4, tile.table_index)) - earlier_segments;
}

#endif
