// One pass of the sort: moves every key, and its value, to its place by one digit. A group takes a tile,
// sorts it in shared memory, and stores each bin as a run. The variant sets KEY_WORDS and VALUE_WORDS.
//
// Where a tile's bins go is either in a table that has been scanned, or found by looking back, a thread for
// each bin, as in Onesweep (Adinets and Merrill, 2022). On a device that promises no forward progress, a
// group that has waited long enough for an earlier tile counts that tile's keys itself, as in look_back.h.
// That is safe because no pass writes the array that it reads.
#include "dialect/group.h"
#include "primitives/sort/sort_args.h"

const uint STAGED_WORDS = KEY_WORDS + VALUE_WORDS;
TUNED(RANKING_WAVES, SORT_WAVES(SHARED_BYTES, WAVE_SIZE));
TUNED(ROWS, SORT_ROWS(SHARED_BYTES, RANKING_WAVES, KEY_WORDS, VALUE_WORDS));

#include "primitives/sort/ranking.h"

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

FN u64 state_address(u64 table, uint tile) { return table + u64(4 * BINS) * tile + u64(4 * thread_index()); }

// The keys in this thread's bin of the tiles from `unknown` up to the group's own. Once no tile is unknown
// it includes all lower bins, and so is where the bin starts in the output: tile 0 publishes only its ends.
struct Progress {
    uint before;
    uint unknown;
};

// Stops when no tile is unknown or, without forward progress, when the nearest has been pending for too long.
FN Progress gather(u64 table, Progress progress) {
    uint start = progress.before;
    uint tile = progress.unknown;
    uint waits = 0;
    while (tile != 0 && (FORWARD_PROGRESS || waits <= PATIENCE)) {
        TUNED_ARRAY(uint, states, STATES_IN_FLIGHT);
        UNROLL
        for (uint i = 0; i < STATES_IN_FLIGHT; ++i)
            states[i] = load32_relaxed(state_address(table, tile - min(i + 1, tile)));
        waits = states[0] == 0 ? waits + 1 : 0;
        bool going = true;
        UNROLL
        for (uint i = 0; i < STATES_IN_FLIGHT; ++i) {
            going = going && tile != 0 && states[i] != 0;
            if (going) {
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
FN uint count_tile(SortArgs args, uint tile) {
    Digit digit = digit_of_pass(args.digits, args.pass);
    bin_targets[thread_index()] = 0;
    group_sync_shared();
    if (thread_index() == 0) nearest_stall[0] = NO_STALL;  // Every thread has read it.
    for (uint index = thread_index(); index < ROWS * RANKING_THREADS; index += PRIMITIVE_THREADS) {
        Key key = Key(load_element(args.arrays.keys, KEY_WORDS, tile * ROWS * RANKING_THREADS + index));
        atomic_add(bin_targets[bin_of(to_ordered(key, source_order(args)), digit)], 1u);
    }
    group_sync_shared();
    return bin_targets[thread_index()];
}

// For the whole group, of a tile after the first. A stalled group may have published some bins and not
// others, so threads can give up at different tiles. The group counts the nearest of those, and all go on.
FN uint look_back_unaided(SortArgs args, uint tile, uint size) {
    Progress progress = {0, tile};
    bool published = false;
    for (;;) {
        progress = gather(args.table, progress);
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
        uint keys = count_tile(args, stalled);
        if (stalled == 0) keys += first_bin_start(args);
        if (progress.unknown == stalled + 1) {
            progress.before += keys;
            progress.unknown = stalled;
        }
    }
}

// For the whole group: where this thread's bin of the tile starts in the output.
FN uint find_bin_target(SortArgs args, uint tile, uint tiles, uint size) {
    if (args.header == 0) return uint(load_element(args.table, 1, thread_index() * tiles + tile));
    uint start = 0;
    if (FORWARD_PROGRESS || tile == 0) {
        Progress none = {0, tile};
        start = gather(args.table, none).before;
        if (tile == 0) start = first_bin_start(args);
        publish_end(args, tile, start + size);
    } else {
        start = look_back_unaided(args, tile, size);
    }
    if (args.next_table != 0) store32(state_address(args.next_table, tile), 0);
    return start;
}

// A thread's elements of a tile.
struct Rows {
    TUNED_ARRAY(u64, at, ROWS);
};

// Past the tile's `size` they are `padding`.
FN void load_rows(u64 array, uint words, uint tile, uint size, u64 padding, INOUT(Rows) rows) {
    u64 first = element_address(array, words, tile * ROWS * RANKING_THREADS + held_index(0));
    if (size == ROWS * RANKING_THREADS) {
        UNROLL
        for (uint row = 0; row < ROWS; ++row) rows.at[row] = load_element(first, words, row * WAVE_SIZE);
        return;
    }
    UNROLL
    for (uint row = 0; row < ROWS; ++row)
        rows.at[row] = held_index(row) < size ? load_element(first, words, row * WAVE_SIZE) : padding;
}

// Leaves the tile sorted in `staged`. The last tile is padded with keys that sort after all the others.
FN Bin sort_tile(SortArgs args, uint tile, uint size) {
    Digit digit = digit_of_pass(args.digits, args.pass);
    Rows keys;
    Rows values;
    if (holds_keys()) {
        KeyOrder order = source_order(args);
        load_rows(args.arrays.keys, KEY_WORDS, tile, size, from_ordered(~Key(0), order), keys);
        if (changes_keys(order)) {
            UNROLL
            for (uint row = 0; row < ROWS; ++row) keys.at[row] = to_ordered(Key(keys.at[row]), order);
        }
        UNROLL
        for (uint row = 0; row < ROWS; ++row) count_key(bin_of(Key(keys.at[row]), digit));
        if (VALUE_WORDS != 0) load_rows(args.arrays.values, VALUE_WORDS, tile, size, 0, values);
    }
    Bin bin = place_bins();
    if (args.header != 0 && tile != 0) store32_relaxed(state_address(args.table, tile), 1 + bin.size);
    // A zero, which stops compilers from keeping each key's bin in a register.
    digit.shift += bin.size / FIRST_INCLUSIVE;
    if (holds_keys()) {
        REPEAT_MANY(row, ROWS, {
            uint place = place_key(bin_of(Key(keys.at[row]), digit));
            stage(place, 0, KEY_WORDS, keys.at[row]);
            if (VALUE_WORDS != 0) stage(place, KEY_WORDS, VALUE_WORDS, values.at[row]);
        });
    }
    return bin;
}

// Memory is slow to take a 32-byte sector in two stores. So a wave's lanes look at more places than it has
// to store, and it stores the sectors that start among its own.
FN uint sector_elements() { return min(KEY_WORDS == 1 || VALUE_WORDS == 1 ? 8u : 4u, WAVE_SIZE / 4); }
FN uint own_places() { return WAVE_SIZE + 1 - sector_elements(); }

// `plain` is a constant at each call: the tile is whole, and its keys are stored as they are.
FN void store_tile(SortArgs args, uint size, bool plain) {
    Digit digit = digit_of_pass(args.digits, args.pass);
    uint tile_size = ROWS * RANKING_THREADS;
    uint step = own_places() * RANKING_WAVES;
    UNROLL
    for (uint first = 0; first < tile_size; first += step) {
        uint place = first + wave_index() * own_places() + lane_index();
        bool inside = first + step + sector_elements() <= tile_size;  // For all threads.
        uint read = inside ? place : min(place, tile_size - 1);
        Key key = Key(unstage(read, 0, KEY_WORDS));
        u64 value = unstage(read, KEY_WORDS, VALUE_WORDS);
        uint target = bin_targets[bin_of(key, digit)] + place;
        if (!plain) key = from_ordered(key, target_order(args));
        bool own = lane_index() - target % sector_elements() < own_places() ||
                   (first == 0 && place < sector_elements());
        if (own && ((plain && inside) || place < size)) {
            store_element(args.arrays.sorted_keys, KEY_WORDS, target, key);
            store_element(args.arrays.sorted_values, VALUE_WORDS, target, value);
        }
    }
}

FN void scatter_tile(SortArgs args, uint tile, uint tiles, uint size) {
    Bin bin = sort_tile(args, tile, size);
    bin_targets[thread_index()] = find_bin_target(args, tile, tiles, bin.size) - bin.start;
    group_sync_shared();
    if (!holds_keys()) return;
    if (size == ROWS * RANKING_THREADS && !changes_keys(target_order(args))) {
        store_tile(args, size, true);
    } else {
        store_tile(args, size, false);
    }
}

LEAN_KERNEL(scatter_tiles, SortArgs, PRIMITIVE_THREADS, 2) {
    uint count = read_count(args.count);
    uint tile_size = ROWS * RANKING_THREADS;
    uint tiles = (count + tile_size - 1) / tile_size;
    for (uint turn = group_index(); turn < tiles; turn += group_count()) {
        // A ticket makes sure that the tiles this one waits for have started.
        uint tile = turn;
        if (args.header != 0 && thread_index() == 0)
            tile = atomic_add(WordArray(args.header).at[SORT_TICKETS + args.pass], 1u);
        if (!FORWARD_PROGRESS && thread_index() == 0) nearest_stall[0] = NO_STALL;
        clear_counters();
        tile = group_broadcast(tile);
        scatter_tile(args, tile, tiles, size_of_tile(count, tile_size, tile));
    }
}
