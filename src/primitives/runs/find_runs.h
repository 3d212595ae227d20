// Finds the runs of equal keys in one pass. In: the keys. Out: each run's key, start and length, and the
// number of runs.
//
// A run's first key is its *head*. A group takes a tile, and each thread compares its keys (flagged.h) with
// those before them. The group lists its heads, and looks back for how many came earlier and where the last
// of those was. Then a thread takes a head. It stores that run's key and start, and the length of the run
// before, which ends there. The last run's length is left to the last tile.
//
//                tile 0     tile 1
//     keys       4 4 7 7    7 7 9 9
//     heads      0   2          6
//
// Tile 1 learns of two earlier heads, the last at 2. So its own starts run 2, and run 1 has 6 - 2 keys.
//
// Its variants define:
//   KEY_WORDS   the words in a key: 1 or 2
#include "primitives/common/key.h"
#include "primitives/common/prefetch.h"
#include "primitives/runs/runs_args.h"

#define SUM_WORDS 2
#define SUM_KIND COUNT_AND_MAXIMUM
#include "primitives/common/flagged.h"
#include "primitives/common/sum.h"

struct TileSource {
    Address keys;
    KeyOrder order;
    uint shift;
    uint tile_size;
};

// How many low bits to ignore in a key as it is held, which for a half key is 16 bits up.
FN uint dropped_bits(KeyOrder order, uint shift) { return has_half_keys(order) ? shift + 16 : shift; }

// A bit for each row in which this thread's key differs from the one before it. With `merges` it takes their
// compared forms (order.h). Where that and `key_bytes` are constants, there is no branch between the loads.
FN uint compare_rows(TileSource source, uint first, uint size, uint key_bytes, bool merges) {
    uint bits = 0;
    for (uint row = 0; row < rows_of(size); row += ROWS_IN_FLIGHT) {
        UNROLL
        for (uint i = 0; i < ROWS_IN_FLIGHT; ++i) {
            uint index = first + min(item_in_row(row + i, size), size - 1);
            Key key = Key(load_element(source.keys, key_bytes, index));
            Key previous = Key(load_element(source.keys, key_bytes, max(index, 1u) - 1));
            if (merges) key = compared_form(to_ordered(key, source.order), source.order);
            if (merges) previous = compared_form(to_ordered(previous, source.order), source.order);
            bits |= ((key ^ previous) >> dropped_bits(source.order, source.shift) != 0 ? 1u : 0u)
                    << (row + i);
        }
    }
    return bits;
}

// A bit for each row in which this thread's key is a head. The very first key always is.
FN uint find_heads(TileSource source, uint tile, uint size) {
    uint first = tile * source.tile_size;
    uint heads = first + thread_index() == 0 ? 1 : 0;
    if (has_half_keys(source.order)) {
        heads |= compare_rows(source, first, size, 2, true);
    } else if (source.order.nan_rotation != 0) {
        heads |= compare_rows(source, first, size, 4 * KEY_WORDS, true);
    } else {
        heads |= compare_rows(source, first, size, 4 * KEY_WORDS, false);
    }
    return heads & present_rows(size);
}

// What the look-back adds up: the number of heads in the lower word, and the index of the last in the upper.
FN Sum sum_of_heads(uint heads, uint first, uint size) {
    uint last = heads == 0 ? 0 : first + item_in_row(31 - leading_zeros(heads), size);
    return u64(last) << 32 | count_ones(heads);
}

FN Sum thread_sum_of_tile(TileSource source, uint tile) {
    return sum_of_heads(find_heads(source, tile, source.tile_size), tile * source.tile_size,
                        source.tile_size);
}

#include "primitives/common/look_back.h"

const uint HEADS_IN_FLIGHT = 4;  // A thread loads this many keys before it stores the first.

// For store_runs(). `key_bytes` is a constant at each call.
FN void store_run_keys(RunsArgs args, uint key_bytes, uint first, uint heads, uint first_run) {
    for (uint head = thread_index(); head < heads; head += HEADS_IN_FLIGHT * PRIMITIVE_THREADS) {
        Key keys[HEADS_IN_FLIGHT];
        UNROLL
        for (uint i = 0; i < HEADS_IN_FLIGHT; ++i) {
            uint start = first + uint(flagged_items[min(head + i * PRIMITIVE_THREADS, heads - 1)]);
            keys[i] = Key(load_element(args.keys, key_bytes, start));
        }
        UNROLL
        for (uint i = 0; i < HEADS_IN_FLIGHT; ++i) {
            uint own = head + i * PRIMITIVE_THREADS;
            if (own < heads) store_key(args.run_keys, args.order, first_run + own, keys[i] >> args.shift);
        }
    }
}

// For the whole group. Its tile starts at key `first` and has this many `heads`, and `before` is the sum of
// the earlier tiles.
FN void store_runs(RunsArgs args, uint first, uint heads, Sum before) {
    for (uint i = thread_index(); i < heads; i += PRIMITIVE_THREADS) {
        uint run = uint(before) + i;
        uint start = first + uint(flagged_items[i]);
        uint previous_start = i == 0 ? uint(before >> 32) : first + uint(flagged_items[i - 1]);
        if (args.starts != NULL_ADDRESS) store_element(args.starts, args.index_bytes, run, start);
        if (args.lengths != NULL_ADDRESS && run != 0)
            store_element(args.lengths, args.index_bytes, run - 1, start - previous_start);
    }
    if (args.run_keys == NULL_ADDRESS) return;
    if (has_half_keys(args.order)) {
        store_run_keys(args, 2, first, heads, uint(before));
    } else {
        store_run_keys(args, 4 * KEY_WORDS, first, heads, uint(before));
    }
}

// For one thread, with the sum of all heads.
FN void end_last_run(RunsArgs args, uint count, Sum all_heads) {
    uint runs = uint(all_heads);
    if (args.found != NULL_ADDRESS) store32(args.found + per_lane(0), runs);
    if (args.lengths != NULL_ADDRESS && runs != 0)
        store_element(args.lengths, args.index_bytes, runs - 1, count - uint(all_heads >> 32));
}

LEAN_KERNEL(find_runs, RunsArgs, PRIMITIVE_THREADS, 5) {
    uint count = read_count(args.count);
    uint tiles = tiles_of(count, args.tile_size);
    TileSource source = {args.keys, args.order, args.shift, args.tile_size};
    for (uint iteration = group_index(); iteration < tiles; iteration += group_count()) {
        uint tile = take_tile(args.chain, tiles);
        uint first = tile * args.tile_size;
        uint size = size_of_tile(count, args.tile_size, tile);
        prefetch_tile(args.keys, args.order.key_bytes, count, args.tile_size, tile + TILES_AHEAD);
        uint heads = find_heads(source, tile, size);
        GroupSums sums = sum_waves(wave_inclusive_sum(sum_of_heads(heads, first, size)));
        publish(args.chain, tile, TILE_ALONE, sums.total);
        list_flagged(heads, size, uint(sums.before));
        Sum before = look_back(args.chain, source, tile, sums.total);
        store_runs(args, first, uint(sums.total), before);
        if (tile == tiles - 1 && thread_index() == 0) end_last_run(args, count, add(before, sums.total));
    }
}
