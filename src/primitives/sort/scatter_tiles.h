// One pass of the sort. In: keys and values that are in order by the lower digits. Out: the same in other
// arrays, in order by this pass's digit too.
//
// A group takes a tile, in which a thread holds up to ROWS keys and looks after one bin. The group sorts the
// tile into shared memory (ranking.h), finds where each bin goes (bin_targets.h), and stores the sorted tile,
// a key in each lane. Keys of one bin are adjacent both there and in the output, so their stores coalesce.
//
// A pass is *one-sweep* if it has `args.header`: its tiles then learn their targets from each other.
//
// Its variants define:
//   KEY_WORDS     the words in a key: 1 or 2
//   VALUE_WORDS   the words in a value: 0, 1 or 2
//   FORM          0 for the fastest. 1 also takes 16-bit keys, NumPy's order and segments, which cost
//                 instructions for every key. 2 is like 1 with short tiles, for sorts of few keys.
#include "dialect/group.h"
#include "primitives/sort/sort_args.h"

const bool GENERAL = FORM != 0;
const bool MAY_JOIN = FORM == 0 && VALUE_WORDS == 1;  // See sort_args.h.
const uint STEPS_IN_FLIGHT = 4;  // How many keys a thread of store_tile() reads before it stores the first.

const uint STAGED_WORDS = KEY_WORDS + VALUE_WORDS;
TUNED(RANKING_WAVES, SORT_WAVES(SHARED_BYTES, WAVE_SIZE));
TUNED(LONG_ROWS, SORT_ROWS(SHARED_BYTES, RANKING_WAVES, KEY_WORDS, VALUE_WORDS));
TUNED(ROWS, LESSER(LONG_ROWS, FORM == 2 ? SHORT_TILE_ROWS : MAY_JOIN ? MOST_JOINED_ROWS : LONG_ROWS));

#include "primitives/sort/bin_targets.h"

FN uint bin_of_key(Key key, KeyOrder order, Digit digit) {
    return bin_of(GENERAL ? compared_form(key, order) : key, digit);
}

// How many rows each wave holds. Segments leave many tiles partly full, so a general variant takes only the
// rows that it needs.
FN uint rows_of(Tile tile) { return GENERAL ? tiles_of(tile.size, RANKING_THREADS) : ROWS; }

// A thread's keys, or its values: one from each row.
struct Rows {
    TUNED_ARRAY(u64, at, ROWS);
};

// Elements past the tile's end become `padding`. `bytes` is a constant at each call.
FN void load_rows(Address array, uint bytes, Tile tile, u64 padding, INOUT(Rows) rows) {
    uint own = held_index(0, rows_of(tile));
    Address first = element_address(array, bytes, tile.first_key + own);
    if (tile.size == ROWS * RANKING_THREADS) {
        UNROLL
        for (uint row = 0; row < ROWS; ++row) rows.at[row] = load_element(first, bytes, row * WAVE_SIZE);
        return;
    }
    uint end = min(tile.size, own + rows_of(tile) * WAVE_SIZE);
    UNROLL
    for (uint row = 0; row < ROWS; ++row)
        rows.at[row] = load_or_pad(own + row * WAVE_SIZE < end, first, bytes, row * WAVE_SIZE, padding);
    UNROLL
    for (uint row = 0; row < ROWS; ++row) rows.at[row] = raise_half(rows.at[row], bytes);
}

// Loads the keys in their ordered form. A tile that is not full is padded with the highest form, so the
// padding ends up behind the real keys, and is never stored.
FN void load_keys(SortArgs args, Tile tile, INOUT(Rows) keys) {
    KeyOrder order = source_order(args);
    if (GENERAL && has_half_keys(order)) {
        load_rows(args.arrays.keys, 2, tile, from_ordered(~Key(0), order), keys);
    } else {
        load_rows(args.arrays.keys, 4 * KEY_WORDS, tile, from_ordered(~Key(0), order), keys);
    }
    if (!changes_keys(order)) return;
    UNROLL
    for (uint row = 0; row < ROWS; ++row) keys.at[row] = to_ordered(Key(keys.at[row]), order);
}

// Without an array of values, a key's value is its index in its segment.
FN void load_values(SortArgs args, Tile tile, INOUT(Rows) values) {
    if (VALUE_WORDS == 1 && args.arrays.values == NULL_ADDRESS) {
        uint first = tile.first_key - tile.segment.first_key + held_index(0, rows_of(tile));
        UNROLL
        for (uint row = 0; row < ROWS; ++row) values.at[row] = first + row * WAVE_SIZE;
    } else {
        load_rows(args.arrays.values, 4 * VALUE_WORDS, tile, 0, values);
    }
}

// An earlier pass has stored these, so the keys are in their ordered form already.
FN void load_joined(SortArgs args, Tile tile, INOUT(Rows) keys, INOUT(Rows) values) {
    load_rows(args.arrays.keys, 8, tile, ~u64(0), keys);
    UNROLL
    for (uint row = 0; row < ROWS; ++row) {
        values.at[row] = keys.at[row] >> 32;
        keys.at[row] = uint(keys.at[row]);
    }
}

// The same for elements of three words, which are aligned only to a word. Lanes past the tile's end load its
// last element, since loads in branches would wait for each other, and turn that into padding afterwards.
FN void load_joined_words(SortArgs args, Tile tile, INOUT(Rows) keys, INOUT(Rows) values) {
    uint own = held_index(0, ROWS);
    UNROLL
    for (uint row = 0; row < ROWS; ++row) {
        uint index = tile.first_key + min(own + row * WAVE_SIZE, tile.size - 1);
        Address element = element_address(args.arrays.keys, 12, index);
        keys.at[row] = u64(load32(element + 4)) << 32 | load32(element);
        values.at[row] = load32(element + 8);
    }
    if (tile.size == ROWS * RANKING_THREADS) return;
    UNROLL
    for (uint row = 0; row < ROWS; ++row) {
        if (own + row * WAVE_SIZE >= tile.size) keys.at[row] = ~u64(0);
    }
}

// What all the rows of a tile are sorted by, and how many there are.
struct Ranking {
    KeyOrder order;
    Digit digit;
    uint rows;
};

FN void stage_row(Ranking ranking, uint row, u64 key, u64 value) {
    if (row >= ranking.rows) return;
    uint place = place_key(bin_of_key(Key(key), ranking.order, ranking.digit));
    stage(place, 0, KEY_WORDS, key);
    stage(place, KEY_WORDS, VALUE_WORDS, value);
}

// For the whole group: sorts the tile into `staged`, and in a one-sweep pass publishes its bins' sizes.
FN Bin sort_tile(SortArgs args, Tile tile) {
    Ranking ranking = {args.order, current_digit(args), rows_of(tile)};
    Rows keys;
    Rows values;
    if (holds_keys()) {
        bool is_joined = MAY_JOIN && args.joined == SOURCE_JOINED;
        if (is_joined && KEY_WORDS == 1) {
            load_joined(args, tile, keys, values);
        } else if (is_joined) {
            load_joined_words(args, tile, keys, values);
        } else {
            load_keys(args, tile, keys);
        }
        UNROLL
        for (uint row = 0; row < ROWS; ++row) {
            if (row < ranking.rows) count_key(bin_of_key(Key(keys.at[row]), ranking.order, ranking.digit));
        }
        if (VALUE_WORDS != 0 && !is_joined) load_values(args, tile, values);
    }
    Bin bin = place_bins();
    if (args.header != NULL_ADDRESS && tile.index != 0)
        store32_relaxed(state_address(args.table, tile.index), 1 + bin.size);
    // This adds 0, but compilers cannot tell. They must then work out each key's bin again, where they would
    // have kept it in a register since the counting, and registers limit how many keys a thread can hold.
    ranking.digit.shift += bin.size / FIRST_INCLUSIVE;
    if (GENERAL) ranking.order.nan_rotation += bin.size / FIRST_INCLUSIVE;
    if (holds_keys()) {
        REPEAT_MANY(row, ROWS,
                    { stage_row(ranking, row, keys.at[row], VALUE_WORDS != 0 ? values.at[row] : u64(0)); });
    }
    return bin;
}

// The ways to store a tile. The first two store keys and values just as they are held, and the last converts
// them.
const uint APART = 0;  // For a full tile.
const uint JOINED = 1;
const uint CONVERTED = 2;

// Memory is slow to take a 32-byte *sector* in two stores, so no two waves should split one. Waves therefore
// start own_places() apart, which is less than their size, and overlap. Each stores the sectors that start in
// its own places, to their ends. With waves of 16 lanes and sectors of 4 elements, a wave owns 13 places:
//
//     place       0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 ...
//     target     50 51|52 53 54 55|56 57 58 59|60 61 62 63|64 65 66 67|68
//     wave 0      s  s  s  s  s  s  s  s  s  s  s  s  s  s  .  .
//     wave 1                                             .  s  s  s  s  s
//
// A lane marked s stores its key, and one marked with a dot only looks at it.
FN uint sector_elements(uint way) {
    return min(way != JOINED && (KEY_WORDS == 1 || VALUE_WORDS == 1) ? 8u : 4u, WAVE_SIZE / 4);
}
FN uint own_places(uint way) { return WAVE_SIZE + 1 - sector_elements(way); }

// Whether this lane stores its `place` to `target`, in the step that starts at `first`. The subtraction gives
// the lane at which the sector starts, and wraps around if that is in the wave before. A sector that starts
// before the tile goes to the first wave. One that starts before its bin's keys do is counted in the same
// way, which still leaves each place with exactly one owner.
FN bool owns_sector(uint first, uint place, uint target, uint way) {
    return lane_index() - target % sector_elements(way) < own_places(way) ||
           (first == 0 && place < sector_elements(way));
}

// On WebGPU the mere presence of store_key() slows a kernel (key.h), so the preprocessor removes it where it
// can. On Vulkan FORM is a specialisation constant, and not a macro.
FN void store_pair(SortArgs args, uint target, Key key, u64 value, uint way) {
    if (way == JOINED) {
        store_element(args.arrays.sorted_keys, 8, target, value << 32 | key);
        return;
    }
    bool is_any_size = GENERAL && way == CONVERTED;
#if !defined(FORM) || FORM != 0
    if (is_any_size) store_key(args.arrays.sorted_keys, args.order, target, key);
#endif
    if (!is_any_size) store_element(args.arrays.sorted_keys, 4 * KEY_WORDS, target, key);
    bool widens = VALUE_WORDS == 1 && way == CONVERTED && args.widens_values != 0;
    store_element(args.arrays.sorted_values, widens ? 8 : 4 * VALUE_WORDS, target, value);
}

// For the waves that hold keys: each stores its own places of those from `first` on. `way` is a constant at
// each call, and so is `inside`, which says that no wave looks past the tile's `size`.
FN void store_places(SortArgs args, Digit digit, uint first, uint size, bool inside, uint way) {
    uint place = first + wave_index() * own_places(way) + lane_index();
    uint bounded = inside ? place : min(place, size - 1);
    Key key = Key(unstage(bounded, 0, KEY_WORDS));
    u64 value = unstage(bounded, KEY_WORDS, VALUE_WORDS);
    uint target = bin_targets[bin_of_key(key, args.order, digit)] + place;
    if (way == CONVERTED) key = from_ordered(key, target_order(args));
    if (owns_sector(first, place, target, way) && (inside || place < size))
        store_pair(args, target, key, value, way);
}

FN void store_full_tile(SortArgs args, uint way) {
    Digit digit = current_digit(args);
    uint size = ROWS * RANKING_THREADS;
    uint step = own_places(way) * RANKING_WAVES;
    UNROLL
    for (uint first = 0; first < size; first += step)
        store_places(args, digit, first, size, first + step + sector_elements(way) <= size, way);
}

// This is a real loop, since it often runs for only one tile. Fetching the code of an unrolled one would
// take that tile longer than running it.
FN void store_tile(SortArgs args, uint size, uint way) {
    Digit digit = current_digit(args);
    uint step = own_places(way) * RANKING_WAVES;
    for (uint first = 0; first < size; first += STEPS_IN_FLIGHT * step) {
        UNROLL
        for (uint i = 0; i < STEPS_IN_FLIGHT; ++i)
            store_places(args, digit, first + i * step, size, false, way);
    }
}

// No one instruction stores an element of three words. So here a lane takes a word, and a wave's stores are
// still adjacent. Places and targets count words, so a sector has eight, as for values that are APART. The
// host joins such elements only if the index of every word fits 32 bits.
FN void store_joined_words(SortArgs args, uint size) {
    Digit digit = current_digit(args);
    uint step = own_places(APART) * RANKING_WAVES;
    for (uint first = 0; first < 3 * size; first += STEPS_IN_FLIGHT * step) {
        UNROLL
        for (uint i = 0; i < STEPS_IN_FLIGHT; ++i) {
            uint place = first + i * step + wave_index() * own_places(APART) + lane_index();
            uint element = min(place / 3, size - 1);
            u64 key = unstage(element, 0, 2);
            uint value = uint(unstage(element, 2, 1));
            uint word = place - 3 * element;  // Past the tile's end, this is 3 or more.
            uint bits = word == 0 ? uint(key) : word == 1 ? uint(key >> 32) : value;
            uint target = 3 * bin_targets[bin_of(key, digit)] + place;
            if (owns_sector(first + i * step, place, target, APART) && word < 3)
                store_element(args.arrays.sorted_keys, 4, target, bits);
        }
    }
}

FN void scatter_tile(SortArgs args, Tile tile) {
    Bin bin = sort_tile(args, tile);
    uint target = args.header == NULL_ADDRESS ? look_up_bin_target(args, tile)
                                              : look_back_for_bin_target(args, tile.index, bin.size);
    bin_targets[thread_index()] = target - bin.start;
    group_sync_shared();
    if (!holds_keys()) return;
    bool joins = MAY_JOIN && args.joined == TARGET_JOINED;
    if (joins && KEY_WORDS == 1) {
        store_tile(args, tile.size, JOINED);
    } else if (joins) {
        store_joined_words(args, tile.size);
    } else if (tile.size == ROWS * RANKING_THREADS && !changes_keys(target_order(args)) &&
               args.widens_values == 0 && !has_half_keys(args.order)) {
        store_full_tile(args, APART);
    } else {
        store_tile(args, tile.size, CONVERTED);
    }
}

LEAN_KERNEL(scatter_tiles, SortArgs, PRIMITIVE_THREADS, 2) {
    uint count = read_count(args.count);
    uint tile_size = GENERAL ? args.tile_size : ROWS * RANKING_THREADS;
    bool in_segments = GENERAL && args.segments != NULL_ADDRESS;
    for (uint iteration = group_index(); iteration < number_of_tiles(in_segments, count, tile_size);
         iteration += group_count()) {
        // A one-sweep pass takes its tiles from a ticket, so that the tiles it waits for have started.
        uint index = iteration;
        if (thread_index() == 0) {
            uint agreed = 0;
            if (args.header != NULL_ADDRESS) {
                agreed = load32(args.header + per_lane(4 * SORT_AGREED));
                index = atomic_add(WordArray(args.header).at[SORT_TICKETS + args.pass], 1u);
            }
            if (iteration == group_index())
                chosen_digit[0] = choose_digit(agreed, args.pass, args.digits.passes);
            if (!FORWARD_PROGRESS) nearest_stall[0] = NO_STALL;
        }
        clear_counters();
        index = group_broadcast(index);  // This is also the barrier that the counters need.
        if (chosen_digit[0] == NO_DIGIT) break;
        scatter_tile(args, find_tile(args, in_segments, count, tile_size, index));
    }
}
