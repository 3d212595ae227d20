// One pass of the sort: moves every key, and its value, to its place by one digit. A group takes a tile,
// sorts it in shared memory, and stores each bin as a run. The variant sets KEY_WORDS and VALUE_WORDS.
//
// Where a tile's bins go is either in a table that has been scanned, or found by looking back, a thread for
// each bin, as in Onesweep (Adinets and Merrill, 2022).
#include "dialect/group.h"
#include "primitives/common/prefetch.h"
#include "primitives/sort/sort_args.h"

const uint STAGED_WORDS = KEY_WORDS == 2 || VALUE_WORDS == 2 ? 2 : 1;
TUNED(ROWS, SHARED_BYTES >= SHARED_FOR_FULL_ROWS
                ? (STAGED_WORDS == 2 ? WIDE_ROWS : NARROW_ROWS)
                : (STAGED_WORDS == 2 ? WIDE_ROWS_IN_32_KIB : NARROW_ROWS_IN_32_KIB));

#include "primitives/sort/ranking.h"

// A bin's state in a tile is 0 while pending, then 1 plus its size, then this plus where it ends in the
// output. With no bits set aside for flags, a count can pass 2^31.
const uint FIRST_INCLUSIVE = 0x10000;
const uint STATES_IN_FLIGHT = 4;

SHARED(uint, bin_targets, BINS);  // Added to a key's place in the tile, gives its place in the output.

FN u64 state_address(u64 table, uint tile) { return table + u64(4 * BINS) * tile + u64(4 * thread_index()); }

// Where this thread's bin of a tile starts in the output. Tile 0 only ever publishes that.
FN uint look_back(u64 table, uint tile) {
    uint start = 0;
    while (tile != 0) {
        uint states[STATES_IN_FLIGHT];
        UNROLL
        for (uint i = 0; i < STATES_IN_FLIGHT; ++i)
            states[i] = load32_relaxed(state_address(table, tile - min(i + 1, tile)));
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
    return start;
}

// For the whole group.
FN uint find_bin_target(SortArgs args, uint tile, uint tiles, uint size) {
    if (args.header == 0) return uint(load_element(args.table, 1, thread_index() * tiles + tile));
    uint start = look_back(args.table, tile);
    if (tile == 0) start = group_exclusive_add(WordArray(args.header).at[args.pass * BINS + thread_index()]);
    store32_relaxed(state_address(args.table, tile), FIRST_INCLUSIVE + start + size);
    if (args.next_table != 0) store32(state_address(args.next_table, tile), 0);
    return start;
}

// The last tile is padded with keys that sort after all the others, and are not stored.
FN void scatter_tile(SortArgs args, uint tile, uint tiles, uint size) {
    Digit digit = digit_of_pass(args.digits, args.pass);
    uint first = tile * ROWS * ranking_threads();
    Key keys[ROWS];
    if (holds_keys()) {
        u64 source = element_address(args.arrays.keys, KEY_WORDS, first);
        UNROLL
        for (uint row = 0; row < ROWS; ++row)
            keys[row] = Key(load_element(source, KEY_WORDS, min(held_index(row), size - 1)));
        UNROLL
        for (uint row = 0; row < ROWS; ++row) {
            keys[row] = held_index(row) < size ? to_ordered(keys[row], args.order) : ~Key(0);
            count_key(bin_of(keys[row], digit));
        }
    }
    Bin bin = place_bins();
    if (args.header != 0 && tile != 0) store32_relaxed(state_address(args.table, tile), 1 + bin.size);

    uint places[ROWS];
    if (holds_keys()) {
        REPEAT_MANY(row, ROWS, {
            places[row] = place_key(bin_of(keys[row], digit));
            stage(places[row], KEY_WORDS, keys[row]);
        });
    }
    u64 values[ROWS];
    if (VALUE_WORDS != 0 && holds_keys()) {
        u64 source = element_address(args.arrays.values, VALUE_WORDS, first);
        UNROLL
        for (uint row = 0; row < ROWS; ++row)
            values[row] = load_element(source, VALUE_WORDS, min(held_index(row), size - 1));
    }
    bin_targets[thread_index()] = find_bin_target(args, tile, tiles, bin.size) - bin.start;
    group_sync_shared();

    uint targets[ROWS];
    if (holds_keys()) {
        UNROLL
        for (uint row = 0; row < ROWS; ++row) {
            uint place = row * ranking_threads() + thread_index();
            Key key = Key(unstage(place, KEY_WORDS));
            targets[row] = bin_targets[bin_of(key, digit)] + place;
            if (place < size)
                store_element(args.arrays.sorted_keys, KEY_WORDS, targets[row],
                              from_ordered(key, args.order));
        }
    }
    if (VALUE_WORDS == 0) return;

    group_sync_shared();
    if (holds_keys()) {
        UNROLL
        for (uint row = 0; row < ROWS; ++row) stage(places[row], VALUE_WORDS, values[row]);
    }
    group_sync_shared();
    if (holds_keys()) {
        UNROLL
        for (uint row = 0; row < ROWS; ++row) {
            uint place = row * ranking_threads() + thread_index();
            if (place < size)
                store_element(args.arrays.sorted_values, VALUE_WORDS, targets[row],
                              unstage(place, VALUE_WORDS));
        }
    }
}

// With long rows of both keys and values, two resident groups spill registers and run slower than one.
LEAN_KERNEL(scatter_tiles, SortArgs, PRIMITIVE_THREADS, STAGED_WORDS == 1 && VALUE_WORDS == 1 ? 1 : 2) {
    uint count = read_count(args.count);
    uint tile_size = ROWS * ranking_threads();
    uint tiles = (count + tile_size - 1) / tile_size;
    for (uint turn = group_index(); turn < tiles; turn += group_count()) {
        // A ticket makes sure that the tiles this one waits for have started.
        uint tile = turn;
        if (args.header != 0 && thread_index() == 0)
            tile = atomic_add(WordArray(args.header).at[SORT_TICKETS + args.pass], 1u);
        clear_counters();
        tile = group_broadcast(tile);
        prefetch_tile(args.arrays.keys, 4 * KEY_WORDS, count, tile_size, tile + TILES_AHEAD);
        prefetch_tile(args.arrays.values, 4 * VALUE_WORDS, count, tile_size, tile);
        scatter_tile(args, tile, tiles, size_of_tile(count, tile_size, tile));
    }
}
