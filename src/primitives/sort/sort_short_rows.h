// Sorts the rows of a 2-D array that are so short that a sorting network beats sorting by digits. In: keys
// and values. Out: the same with each row in order, in place or not.
//
// A row takes a power of two of a wave's lanes, each of which holds NETWORK_KEYS of its keys, or padding. The
// network is Batcher's bitonic sort. It merges two sorted halves by comparing each key with its mirror image,
// and then with the key at half the distance, a quarter, and so on. Each step puts the lower key first:
//
//     two sorted halves    2 5 6 9 | 1 3 7 8
//     mirrored             2 5 3 1   9 6 7 8
//     at distance 2        2 1 3 5   7 6 9 8
//     at distance 1        1 2 3 5   6 7 8 9
//
// A network is not stable. Where that could show, each key has a *tag*, which says where it started and
// breaks ties. The keys and values are then fetched by their tags at the end.
//
// Its variants define:
//   KEY_WORDS   the words in a key: 1 or 2
//   TAGGED      0 if there are no values and keys that compare equal have the same bits, or else 1
#include "dialect/wave.h"
#include "primitives/common/key.h"
#include "primitives/sort/sort_args.h"

// A tag has the key's index among its wave's keys above its index in its row.
const uint TAG_SHIFT = 16;

// Each wave's sorted keys, or their tags, on the way from the lanes that hold them to those that store them.
SHARED(Key, staged, (NETWORK_KEYS * PRIMITIVE_THREADS) / 32 * 33);

// A gap after every 32 keeps lanes that write NETWORK_KEYS apart in different banks.
FN uint staged_index(uint index) {
    uint slot = wave_index() * NETWORK_KEYS * WAVE_SIZE + index;
    return slot + slot / 32;
}

// The keys that a wave sorts, and this lane's part in that.
struct Share {
    uint first_key;
    uint size;
    uint row_start;  // Of this lane's row, counted from `first_key`.
    uint row_size;
    uint row_lanes;
    uint lane;  // Among those of the row.
};

FN Share find_share(SegmentsArg segments, uint bundle, uint count) {
    uint lane_bits = network_lane_bits(segments.row_length);
    uint wave_keys = (WAVE_SIZE >> lane_bits) * segments.row_length;
    Share share;
    share.first_key = min(bundle * segments.bundle_size + wave_index() * wave_keys, count);
    share.size = min(count - share.first_key, wave_keys);
    share.row_start = min((lane_index() >> lane_bits) * segments.row_length, share.size);
    share.row_size = min(share.size - share.row_start, segments.row_length);
    share.row_lanes = 1u << lane_bits;
    share.lane = lane_index() & (share.row_lanes - 1);
    return share;
}

struct Held {
    Key fields[NETWORK_KEYS];  // What is compared of each key. Without tags it is the whole ordered form.
    uint tags[NETWORK_KEYS];
};

// The two shifts drop the bits below and above those that count.
FN Key field_of(Key key, BundleArgs args) {
    Key ordered = to_ordered(key, args.order);
    if (TAGGED == 0) return ordered;
    uint width = args.digits.end_bit - args.digits.begin_bit;
    Key compared = compared_form(ordered, args.order);
    return width == 0 ? Key(0) : compared >> args.digits.begin_bit << (32 * KEY_WORDS - width);
}

// The network takes the keys in any order, so adjacent lanes load adjacent ones. The padding has the highest
// field and the highest tags. `key_bytes` is a constant at each call.
FN void load_row(BundleArgs args, uint key_bytes, Share share, INOUT(Held) held) {
    Address row = element_address(args.arrays.keys, key_bytes, share.first_key + share.row_start);
    Key padding = from_ordered(~Key(0), args.order);
    UNROLL
    for (uint i = 0; i < NETWORK_KEYS; ++i) {
        uint index = i * share.row_lanes + share.lane;
        held.fields[i] = Key(load_or_pad(index < share.row_size, row, key_bytes, index, padding));
        held.tags[i] = (share.row_start + index) << TAG_SHIFT | index;
    }
    UNROLL
    for (uint i = 0; i < NETWORK_KEYS; ++i)
        held.fields[i] = field_of(Key(raise_half(held.fields[i], key_bytes)), args);
}

FN bool is_lower(Key field, uint tag, Key other_field, uint other_tag) {
    bool wins_tie = TAGGED != 0 && tag < other_tag;
    bool ties = field == other_field;
    return field < other_field || (ties && wins_tie);
}

// One step within a lane, between the keys whose positions differ by the bits of the constant `mask`.
FN void compare_in_lane(INOUT(Held) held, uint mask) {
    UNROLL
    for (uint low = 0; low < NETWORK_KEYS; ++low) {
        uint high = low ^ mask;
        if (high < low) continue;
        Key field = held.fields[low];
        uint tag = held.tags[low];
        bool stays = is_lower(field, tag, held.fields[high], held.tags[high]);
        held.fields[low] = stays ? field : held.fields[high];
        held.tags[low] = stays ? tag : held.tags[high];
        held.fields[high] = stays ? held.fields[high] : field;
        held.tags[high] = stays ? held.tags[high] : tag;
    }
}

// One step between the lanes that are `distance` apart, or that mirror each other within twice that distance.
// `mirrored` is a constant at each call.
FN void compare_across_lanes(INOUT(Held) held, uint distance, bool mirrored) {
    uint partner = lane_index() ^ (mirrored ? 2 * distance - 1 : distance);
    bool keeps_lower = (lane_index() & distance) == 0;
    Held other;
    REPEAT(i, NETWORK_KEYS, {
        uint facing = mirrored ? NETWORK_KEYS - 1 - i : i;
        other.fields[i] = wave_read(held.fields[facing], partner);
        other.tags[i] = TAGGED != 0 ? wave_read(held.tags[facing], partner) : 0;
    });
    UNROLL
    for (uint i = 0; i < NETWORK_KEYS; ++i) {
        bool lower = is_lower(held.fields[i], held.tags[i], other.fields[i], other.tags[i]);
        bool stays = keeps_lower ? lower : !lower;
        held.fields[i] = stays ? held.fields[i] : other.fields[i];
        held.tags[i] = stays ? held.tags[i] : other.tags[i];
    }
}

// For a whole wave. The row's first lane ends up with its lowest keys, in order, the second with the next.
FN void sort_row(uint row_lanes, INOUT(Held) held) {
    STATIC_ASSERT(NETWORK_KEYS == 8);
    compare_in_lane(held, 1);  // Pairs are sorted.
    compare_in_lane(held, 3);
    compare_in_lane(held, 1);  // Fours are.
    compare_in_lane(held, 7);
    compare_in_lane(held, 2);
    compare_in_lane(held, 1);
    for (uint sorted_lanes = 1; sorted_lanes < row_lanes; sorted_lanes *= 2) {
        compare_across_lanes(held, sorted_lanes, true);
        for (uint distance = sorted_lanes / 2; distance != 0; distance /= 2)
            compare_across_lanes(held, distance, false);
        compare_in_lane(held, 4);
        compare_in_lane(held, 2);
        compare_in_lane(held, 1);
    }
}

// For a whole wave. The sort may be in place, so all its keys and values are fetched before the first is
// stored. `key_bytes` is a constant at each call.
FN void store_rows(BundleArgs args, uint key_bytes, Share share) {
    Key keys[NETWORK_KEYS];
    u64 values[NETWORK_KEYS];
    uint old_indices[NETWORK_KEYS];
    UNROLL
    for (uint i = 0; i < NETWORK_KEYS; ++i) {
        uint index = i * WAVE_SIZE + lane_index();
        Key sorted = index < share.size ? staged[staged_index(index)] : Key(0);
        old_indices[i] = share.first_key + (uint(sorted) >> TAG_SHIFT);
        keys[i] = from_ordered(sorted, args.order);
        values[i] = uint(sorted) % (1u << TAG_SHIFT);  // What an argsort stores.
        if (TAGGED != 0)
            keys[i] = Key(load_or_pad(index < share.size, args.arrays.keys, key_bytes, old_indices[i], 0));
    }
    if (TAGGED != 0 && args.arrays.values != NULL_ADDRESS) {
        UNROLL
        for (uint i = 0; i < NETWORK_KEYS; ++i) {
            if (i * WAVE_SIZE + lane_index() < share.size)
                values[i] = load_element(args.arrays.values, args.value_bytes == 4 ? 4 : 8, old_indices[i]);
        }
    }
    wave_sync();
    KeyOrder sized = {0, 0, 0, key_bytes};
    UNROLL
    for (uint i = 0; i < NETWORK_KEYS; ++i) {
        uint index = i * WAVE_SIZE + lane_index();
        if (index >= share.size) continue;
        store_key(args.arrays.sorted_keys, sized, share.first_key + index,
                  TAGGED != 0 ? Key(raise_half(keys[i], key_bytes)) : keys[i]);
        if (TAGGED != 0)
            store_element(args.arrays.sorted_values, args.value_bytes, share.first_key + index, values[i]);
    }
}

KERNEL(sort_short_rows, BundleArgs, PRIMITIVE_THREADS) {
    uint count = read_count(args.count);
    for (uint bundle = group_index(); bundle < tiles_of(count, args.segments.bundle_size);
         bundle += group_count()) {
        Share share = find_share(args.segments, bundle, count);
        Held held;
        if (has_half_keys(args.order)) {
            load_row(args, 2, share, held);
        } else {
            load_row(args, 4 * KEY_WORDS, share, held);
        }
        sort_row(share.row_lanes, held);
        UNROLL
        for (uint i = 0; i < NETWORK_KEYS; ++i) {
            uint place = share.lane * NETWORK_KEYS + i;
            if (place < share.row_size)
                staged[staged_index(share.row_start + place)] =
                    TAGGED != 0 ? Key(held.tags[i]) : held.fields[i];
        }
        wave_sync_shared();
        if (has_half_keys(args.order)) {
            store_rows(args, 2, share);
        } else {
            store_rows(args, 4 * KEY_WORDS, share);
        }
    }
}
