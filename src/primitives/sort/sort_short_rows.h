// Sorts the rows of a 2-D array that are so short that comparing each key with all the others in its row
// beats sorting by digits. In: keys and values. Out: the same with each row in order, in place or not.
//
// A group loads a bundle of whole rows into shared memory. A thread then takes a key, and counts the keys of
// its row that are lower, or are equal and lie before it. That is the key's place, and keeps the sort stable:
//
//     keys      5 2 5 1
//     places    2 1 3 0
//
// Its variants define:
//   KEY_WORDS   the words in a key: 1 or 2
#include "primitives/common/key.h"
#include "primitives/sort/sort_args.h"

const uint OWN_KEYS = SHORT_ROWS_KEYS / PRIMITIVE_THREADS;  // How many keys each thread loads.

// The sort may be in place, so all of a bundle goes to shared memory before any of it is stored.
SHARED(Key, keys, SHORT_ROWS_KEYS);
SHARED(uint, value_words, 2 * SHORT_ROWS_KEYS);  // The lower words, then the upper.
SHARED(Key, fields, SHORT_ROWS_KEYS);            // What is compared of each key.

// The bits that count of a key's compared form. The two shifts drop the bits below and above them.
FN Key field_of(Key key, BundleArgs args) {
    uint width = args.digits.end_bit - args.digits.begin_bit;
    Key compared = compared_form(to_ordered(key, args.order), args.order);
    return width == 0 ? Key(0) : compared >> args.digits.begin_bit << (32 * KEY_WORDS - width);
}

// Where in the bundle the key at `index` goes. Its row runs from `start` up to `end`.
FN uint place_in_row(uint index, uint start, uint end) {
    Key own = fields[index];
    uint place = start;
    for (uint other = start; other < end; ++other) {
        Key field = fields[other];
        place += (other < index ? field <= own : field < own) ? 1u : 0u;
    }
    return place;
}

FN void load_bundle(BundleArgs args, uint first, uint size) {
    Key loaded[OWN_KEYS];
    UNROLL
    for (uint i = 0; i < OWN_KEYS; ++i)
        loaded[i] = load_key(args.arrays.keys, args.order,
                             first + min(i * PRIMITIVE_THREADS + thread_index(), size - 1));
    for (uint index = thread_index(); index < size && args.arrays.values != NULL_ADDRESS;
         index += PRIMITIVE_THREADS) {
        u64 value = load_element(args.arrays.values, args.value_bytes, first + index);
        value_words[index] = uint(value);
        value_words[SHORT_ROWS_KEYS + index] = uint(value >> 32);
    }
    UNROLL
    for (uint i = 0; i < OWN_KEYS; ++i) {
        keys[i * PRIMITIVE_THREADS + thread_index()] = loaded[i];
        fields[i * PRIMITIVE_THREADS + thread_index()] = field_of(loaded[i], args);
    }
}

KERNEL(sort_short_rows, BundleArgs, PRIMITIVE_THREADS) {
    uint count = read_count(args.count);
    uint bundle_size = args.segments.bundle_size;
    uint row_length = args.segments.row_length;
    for (uint bundle = group_index(); bundle < (count + bundle_size - 1) / bundle_size;
         bundle += group_count()) {
        uint first = bundle * bundle_size;
        uint size = size_of_tile(count, bundle_size, bundle);
        load_bundle(args, first, size);
        group_sync_shared();
        for (uint index = thread_index(); index < size; index += PRIMITIVE_THREADS) {
            uint start = index - index % row_length;
            uint target = first + place_in_row(index, start, min(start + row_length, size));
            u64 value = index - start;  // What an argsort stores.
            if (args.arrays.values != NULL_ADDRESS)
                value = u64(value_words[SHORT_ROWS_KEYS + index]) << 32 | value_words[index];
            store_key(args.arrays.sorted_keys, args.order, target, keys[index]);
            store_element(args.arrays.sorted_values, args.value_bytes, target, value);
        }
        group_sync_shared();
    }
}
