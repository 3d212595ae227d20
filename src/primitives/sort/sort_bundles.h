// Sorts what fits in one group's shared memory: a bundle of short segments (segments.h), or a whole short
// input. In: keys and values. Out: the same with each segment in order, in place or not.
//
// A group takes a bundle, and a thread holds up to ROWS of its keys through all the passes. Each key has a
// *tag* of one word, which holds the number of its segment above its *old index*, at which it started. The
// keys are first sorted all together, and then stably by segment, which separates the segments again:
//
//                   keys         tags, as segment:old index
//     loaded        7 2 5 6 1    0:0 0:1 0:2 1:3 1:4
//     by key        1 2 5 6 7    1:4 0:1 0:2 1:3 0:0
//     by segment    2 5 7 1 6    0:1 0:2 0:0 1:4 1:3
//
// Values take no part in the passes, and are fetched by old index at the end. In an argsort that index counts
// from the start of the segment instead, and is itself the value.
//
// Its variants define:
//   KEY_WORDS   the words in a key: 1 or 2
#include "primitives/sort/sort_args.h"

const uint STAGED_WORDS = KEY_WORDS + 1;
TUNED(RANKING_WAVES, SORT_WAVES(SHARED_BYTES, WAVE_SIZE));
TUNED(ROWS, BUNDLE_ROWS(SHARED_BYTES, RANKING_WAVES, KEY_WORDS));

#include "primitives/sort/ranking.h"

const uint TAG_SHIFT = 16;
const uint OLD_INDEX_MASK = (1u << TAG_SHIFT) - 1;

struct Bundle {
    BundleSegments segments;
    uint first_key;
    uint size;
    uint rows;  // How many keys each thread holds.
};

FN Bundle find_bundle(SegmentsArg segments, uint index, uint count) {
    Bundle bundle;
    if (segments.offsets != NULL_ADDRESS) {
        bundle.segments = bundles_of(segments).at[index];
    } else {
        bundle.segments.first = index * (segments.bundle_size / segments.row_length);
        bundle.segments.end = min(bundle.segments.first + segments.bundle_size / segments.row_length,
                                  tiles_of(count, segments.row_length));
    }
    bundle.first_key = segment_start(segments, bundle.segments.first, count);
    bundle.size = segment_start(segments, bundle.segments.end, count) - bundle.first_key;
    bundle.rows = tiles_of(bundle.size, RANKING_THREADS);
    return bundle;
}

// For the whole group. A *head* is the first key of any segment but the bundle's first. Returns a bit for
// each row in which this thread's key is one. It marks the heads in `staged`, which is not in use yet.
FN uint find_heads(SegmentsArg segments, Bundle bundle, uint count) {
    for (uint i = thread_index(); i < bundle.rows * RANKING_THREADS; i += PRIMITIVE_THREADS) staged[i] = 0;
    group_sync_shared();
    for (uint segment = bundle.segments.first + thread_index(); segment < bundle.segments.end;
         segment += PRIMITIVE_THREADS) {
        uint start = segment_start(segments, segment, count);
        if (start != bundle.first_key && start != segment_start(segments, segment + 1, count))
            staged[start - bundle.first_key] = 1;
    }
    group_sync_shared();
    uint heads = 0;
    for (uint row = 0; row < bundle.rows && holds_keys(); ++row)
        heads |= staged[held_index(row, bundle.rows)] << row;
    return heads;
}

// For the whole group: numbers the segments that are not empty from 0, and returns the last number. It leaves
// two tables in `staged`: the first words give each key's segment, and the second each segment's start.
FN uint number_segments(SegmentsArg segments, Bundle bundle, uint count) {
    uint heads = find_heads(segments, bundle, count);
    GroupSums sums = sum_waves(wave_inclusive_sum(count_ones(heads)));
    uint earlier = sums.before;
    for (uint row = 0; row < bundle.rows && holds_keys(); ++row) {
        uint index = held_index(row, bundle.rows);
        bool is_head = (heads >> row & 1) != 0;
        uint segment = earlier + wave_exclusive_count(is_head) + (is_head ? 1 : 0);
        staged[index] = segment;
        if (is_head || index == 0) staged[staged_index(1, segment)] = index;
        earlier += wave_count(is_head);
    }
    group_sync_shared();
    return sums.total;
}

// A thread's keys, in their ordered form, and their tags.
struct Held {
    TUNED_ARRAY(Key, keys, ROWS);
    TUNED_ARRAY(uint, tags, ROWS);
};

// Past the bundle's end it pads with the highest key and the last segment, so the padding stays at the end.
// `is_numbered` says that there are several segments, and that number_segments() has left its tables.
FN void load_bundle(BundleArgs args, Bundle bundle, bool is_numbered, INOUT(Held) held) {
    UNROLL
    for (uint row = 0; row < ROWS; ++row) {
        uint index = min(held_index(row, bundle.rows), bundle.size - 1);
        held.keys[row] = load_key(args.arrays.keys, args.order, bundle.first_key + index);
    }
    UNROLL
    for (uint row = 0; row < ROWS; ++row) {
        uint index = held_index(row, bundle.rows);
        held.keys[row] = index < bundle.size ? to_ordered(held.keys[row], args.order) : ~Key(0);
        held.tags[row] = index;
        if (!is_numbered || row >= bundle.rows) continue;
        uint segment = staged[index];
        held.tags[row] += (segment << TAG_SHIFT) -
                          (args.arrays.values == NULL_ADDRESS ? staged[staged_index(1, segment)] : 0);
    }
}

// What one pass sorts by: a digit of the key, or of the tag.
struct Pass {
    KeyOrder order;
    Digit digit;
    bool by_tag;
};

FN uint bin_in_pass(Pass pass, Key key, uint tag) {
    return bin_of(pass.by_tag ? Key(tag) : compared_form(key, pass.order), pass.digit);
}

FN void stage_element(Pass pass, Key key, uint tag) {
    uint place = place_key(bin_in_pass(pass, key, tag));
    stage(place, 0, KEY_WORDS, key);
    stage(place, KEY_WORDS, 1, tag);
}

// For the whole group: one pass, from registers through shared memory and back.
FN void sort_by_digit(Pass pass, uint rows, INOUT(Held) held) {
    uint own_rows = holds_keys() ? rows : 0;
    clear_counters();
    group_sync_shared();
    UNROLL
    for (uint row = 0; row < ROWS; ++row) {
        if (row < own_rows) count_key(bin_in_pass(pass, held.keys[row], held.tags[row]));
    }
    place_bins();
    REPEAT_SOME(row, ROWS, {
        if (row < own_rows) stage_element(pass, held.keys[row], held.tags[row]);
    });
    group_sync_shared();
    UNROLL
    for (uint row = 0; row < ROWS; ++row) {
        if (row >= own_rows) continue;
        held.keys[row] = Key(unstage(held_index(row, rows), 0, KEY_WORDS));
        held.tags[row] = uint(unstage(held_index(row, rows), KEY_WORDS, 1));
    }
}

// For the whole group. The sort may be in place, so all the values are staged before the first is stored.
FN void store_bundle(BundleArgs args, Bundle bundle, INOUT(Held) held) {
    bool has_values = args.arrays.values != NULL_ADDRESS;
    group_sync_shared();
    for (uint i = thread_index(); i < bundle.size && has_values; i += PRIMITIVE_THREADS)
        stage(i, 0, 2, load_element(args.arrays.values, args.value_bytes, bundle.first_key + i));
    group_sync_shared();
    UNROLL
    for (uint row = 0; row < ROWS; ++row) {
        uint index = held_index(row, bundle.rows);
        if (row >= bundle.rows || index >= bundle.size) continue;
        uint old_index = held.tags[row] & OLD_INDEX_MASK;
        store_key(args.arrays.sorted_keys, args.order, bundle.first_key + index,
                  from_ordered(held.keys[row], args.order));
        store_element(args.arrays.sorted_values, args.value_bytes, bundle.first_key + index,
                      has_values ? unstage(old_index, 0, 2) : u64(old_index));
    }
    group_sync_shared();
}

FN void sort_bundle(BundleArgs args, Bundle bundle, uint count) {
    uint last_segment = 0;
    if (bundle.segments.end - bundle.segments.first > 1)
        last_segment = number_segments(args.segments, bundle, count);
    Held held;
    if (holds_keys()) load_bundle(args, bundle, last_segment != 0, held);
    // A segment's number has no digit, one or two.
    uint tag_passes = last_segment == 0 ? 0 : last_segment < BINS ? 1 : 2;
    for (uint index = 0; index < args.digits.passes + tag_passes; ++index) {
        Pass pass = {args.order, digit_of_pass(args.digits, index), index >= args.digits.passes};
        Digit of_tag = {TAG_SHIFT + DIGIT_BITS * (index - args.digits.passes), BINS - 1};
        if (pass.by_tag) pass.digit = of_tag;
        sort_by_digit(pass, bundle.rows, held);
    }
    store_bundle(args, bundle, held);
}

LEAN_KERNEL(sort_bundles, BundleArgs, PRIMITIVE_THREADS, KEY_WORDS == 1 ? 3 : 2) {
    uint count = read_count(args.count);
    if (args.segments.offsets != NULL_ADDRESS) {
        // With offsets out of order nothing is sorted, here or by the passes for long segments.
        SegmentPlanPointer plan = SegmentPlanPointer(args.segments.plan + per_lane(0));
        if (plan.at[0].disorder != 0) count = 0;
        if (count == 0 && thread_index() == 0) plan.at[0].tiles = 0;
    }
    for (uint index = group_index(); index < tiles_of(count, args.segments.bundle_size);
         index += group_count()) {
        Bundle bundle = find_bundle(args.segments, index, count);
        if (bundle.size != 0) sort_bundle(args, bundle, count);
    }
}
