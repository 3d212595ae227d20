// Where each bin of a tile goes in the output, for scatter_tiles.h, with a thread for each bin.
//
// That is either in a table that has been scanned, or found by looking back, as in Onesweep (Adinets and
// Merrill, 2022). On a device that promises no forward progress, a group that has waited long enough for an
// earlier tile counts that tile's keys itself, as in look_back.h. That is safe because no pass writes the
// array that it reads.
//
// The includer sets what ranking.h needs.
#ifndef ZLANE_PRIMITIVES_SORT_BIN_TARGETS_H
#define ZLANE_PRIMITIVES_SORT_BIN_TARGETS_H

#include "primitives/sort/ranking.h"
#include "primitives/sort/tile.h"

// A bin's state in a tile is 0 while pending, then 1 plus its size, then this plus where it ends in the
// output. With no bits set aside for flags, a count can pass 2^31.
const uint FIRST_INCLUSIVE = 0x10000;
// Small tiles follow each other quickly, so more of them lie between a tile and the nearest that has ended.
TUNED(STATES_IN_FLIGHT, ROWS* STAGED_WORDS <= TUNING(sort_scarce_rows) ? 4u : 2u);
TUNED(PATIENCE, TUNING(patience));

SHARED(uint, bin_targets, BINS);  // Added to a key's place in the tile, gives its place in the output.

// How many tiles lie between the group's own and the nearest that a thread has given up waiting for.
SHARED(uint, nearest_stall, 1);
const uint NO_STALL = 0xFFFFFFFFu;

FN Address state_address(Address table, uint tile) {
    return table + u64(4 * BINS) * tile + u64(4 * thread_index());
}

// The keys in this thread's bin of the tiles from `unknown` up to the group's own. Once no tile is unknown
// it includes all lower bins, and so is where the bin starts in the output: tile 0 publishes only its ends.
struct Progress {
    uint before;
    uint unknown;
};

// Stops when no tile is unknown or, without forward progress, when the nearest has been pending for too long.
FN Progress add_published(Address table, Progress progress) {
    uint start = progress.before;
    uint tile = progress.unknown;
    uint waits = 0;
    while (tile != 0 && (FORWARD_PROGRESS || waits <= PATIENCE)) {
        TUNED_ARRAY(uint, states, STATES_IN_FLIGHT);
        UNROLL
        for (uint i = 0; i < STATES_IN_FLIGHT; ++i)
            states[i] = load32_relaxed(state_address(table, tile - min(i + 1, tile)));
        waits = states[0] == 0 ? waits + 1 : 0;
        bool unbroken = true;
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

// For the whole group: where this thread's bin of tile 0 starts in the output.
FN uint first_bin_start(SortArgs args) {
    return group_exclusive_add(WordArray(args.header).at[args.pass * BINS + thread_index()]);
}

FN void publish_end(SortArgs args, uint tile, uint end) {
    store32_relaxed(state_address(args.table, tile), FIRST_INCLUSIVE + end);
}

// For the whole group: the size of this thread's bin in another group's tile, which is whole.
// It counts in `bin_targets`, which is not in use yet.
FN uint count_stalled_tile(SortArgs args, uint tile) {
    Digit digit = digit_of_pass(args.digits, args.pass);
    bin_targets[thread_index()] = 0;
    group_sync_shared();
    if (thread_index() == 0) nearest_stall[0] = NO_STALL;  // Every thread has read it.
    for (uint index = thread_index(); index < args.tile_size; index += PRIMITIVE_THREADS) {
        Key key = load_key(args.arrays.keys, args.order, tile * args.tile_size + index);
        atomic_add(bin_targets[bin_of(compared_form(to_ordered(key, source_order(args)), args.order), digit)],
                   1u);
    }
    group_sync_shared();
    return bin_targets[thread_index()];
}

// For the whole group, of a tile after the first. A stalled group may have published some bins and not
// others, so threads can give up at different tiles. The group counts the nearest of those, and all go on.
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
        if (stalled == 0) keys += first_bin_start(args);
        if (progress.unknown == stalled + 1) {
            progress.before += keys;
            progress.unknown = stalled;
        }
    }
}

// For the whole group: where this thread's bin of the tile starts in the output.
FN uint look_back_for_bin_target(SortArgs args, uint tile, uint size) {
    uint start = 0;
    if (FORWARD_PROGRESS || tile == 0) {
        Progress none = {0, tile};
        start = add_published(args.table, none).before;
        if (tile == 0) start = first_bin_start(args);
        publish_end(args, tile, start + size);
    } else {
        start = look_back_with_fallback(args, tile, size);
    }
    if (args.next_table != NO_ADDRESS) store32(state_address(args.next_table, tile), 0);
    return start;
}

// The same from the scanned table, whose sums run on through the other segments.
FN uint look_up_bin_target(SortArgs args, Tile tile) {
    uint earlier_segments = uint(load_element(args.table, 4, BINS * tile.segment.first_tile));
    return tile.segment.first_key + uint(load_element(args.table, 4, tile.table_index)) - earlier_segments;
}

#endif
