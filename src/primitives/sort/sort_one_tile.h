// A whole sort in one dispatch, for inputs that fit one group. Keys of either width go through every pass in
// shared memory, with their first places, by which the values are fetched at the end.
#include "primitives/sort/sort_args.h"

#define KEY_WORDS 2
const uint STAGED_WORDS = 2;
TUNED(RANKING_WAVES, SORT_WAVES(SHARED_BYTES, WAVE_SIZE));
const uint ROWS = ONE_TILE_ROWS;

#include "primitives/sort/ranking.h"

SHARED(u16, staged_origins, ROWS* RANKING_THREADS);

struct Held {
    u64 keys[ROWS];
    uint origins[ROWS];
};

FN void sort_by_digit(Digit digit, INOUT(Held) held) {
    clear_counters();
    group_sync_shared();
    if (holds_keys()) {
        UNROLL
        for (uint row = 0; row < ROWS; ++row) count_key(bin_of(held.keys[row], digit));
    }
    place_bins();
    if (holds_keys()) {
        REPEAT(row, ROWS, {
            uint place = place_key(bin_of(held.keys[row], digit));
            stage(place, 0, KEY_WORDS, held.keys[row]);
            staged_origins[place] = u16(held.origins[row]);
        });
    }
    group_sync_shared();
    if (holds_keys()) {
        UNROLL
        for (uint row = 0; row < ROWS; ++row) {
            held.keys[row] = unstage(held_index(row), 0, KEY_WORDS);
            held.origins[row] = uint(staged_origins[held_index(row)]);
        }
    }
}

KERNEL(sort_one_tile, OneTileArgs, PRIMITIVE_THREADS) {
    uint count = read_count(args.count);
    uint key_words = args.key_bytes / 4;
    uint value_words = args.value_bytes / 4;
    Held held;
    UNROLL
    for (uint row = 0; row < ROWS; ++row) {
        held.origins[row] = held_index(row);
        held.keys[row] = ~u64(0);
        if (held_index(row) >= count) continue;
        u64 key = load_element(args.arrays.keys, key_words, held_index(row));
        held.keys[row] =
            key_words == 1 ? u64(to_ordered(uint(key), args.order)) : to_ordered(key, args.order);
    }
    for (uint pass = 0; pass < args.digits.passes; ++pass)
        sort_by_digit(digit_of_pass(args.digits, pass), held);

    // Every value has passed through shared memory before the first is stored, as the sort may be in place.
    group_sync_shared();
    UNROLL
    for (uint row = 0; row < ROWS; ++row) {
        if (held_index(row) >= count || value_words == 0) continue;
        stage(held_index(row), 0, 2, load_element(args.arrays.values, value_words, held_index(row)));
    }
    group_sync_shared();
    UNROLL
    for (uint row = 0; row < ROWS; ++row) {
        if (held_index(row) >= count) continue;
        u64 key = held.keys[row];
        key = key_words == 1 ? u64(from_ordered(uint(key), args.order)) : from_ordered(key, args.order);
        store_element(args.arrays.sorted_keys, key_words, held_index(row), key);
        store_element(args.arrays.sorted_values, value_words, held_index(row),
                      unstage(held.origins[row], 0, 2));
    }
}
