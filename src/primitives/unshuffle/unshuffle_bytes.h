// Undoes a byte shuffle. In: a table of items, each of which holds the first byte of every element, then the
// second of every element, and so on. Out: each item's elements.
//
// A group takes a share of an item (shares.hpp), a tile at a time. If the item is regular (interleave.h), a
// thread loads eight words from the planes and stores two vectors. Otherwise it moves single bytes. It uses
// no wave operations.
#include "primitives/unshuffle/interleave.h"

// For the whole group: makes the `elements` of a regular item that go to `tile`. `planes` is where they start
// in the first plane, and `stride` is the distance from one plane to the next.
FN void weave_words(Address tile, Address planes, u64 stride, uint elements, uint element_bytes) {
    Held held;
    UNROLL
    for (uint i = 0; i < HELD_WORDS; ++i) {
        // A thread past the end loads the last word, so that no load is in a branch.
        uint offset = min(4 * plane_word_of(element_bytes, i), elements - 4);
        held.words[i] = load32(planes + plane_of(element_bytes, i) * stride + offset);
    }
    store_interleaved(tile, elements * element_bytes, element_bytes, held);
}

// The same for any item.
FN void weave_bytes(Address tile, Address planes, u64 stride, uint elements, uint element_bytes) {
    for (uint at = flat_thread_index(); at < elements * element_bytes; at += UNSHUFFLE_THREADS)
        store8(tile + at, load8(planes + at % element_bytes * stride + at / element_bytes));
}

KERNEL(unshuffle_bytes, UnshuffleArgs, UNSHUFFLE_THREADS) {
    uint element_bytes = args.element_bytes;
    uint per_tile = elements_per_tile(element_bytes);
    uint shares = read_count(args.count) * args.shares_per_item;
    for (uint next = group_index(); next < shares; next += group_count()) {
        Shuffled item = load_shuffled(args.items, next / args.shares_per_item);
        uint share = next % args.shares_per_item;
        u64 elements = whole_elements(item.size, element_bytes);
        bool regular = is_regular(item, element_bytes, elements, elements);
        for (u64 first = u64(share) * per_tile; first < elements;
             first += u64(args.shares_per_item) * per_tile) {
            Address tile = item.target + first * element_bytes;
            uint count = uint(min(elements - first, u64(per_tile)));
            if (regular) {
                weave_words(tile, item.source + first, elements, count, element_bytes);
            } else {
                weave_bytes(tile, item.source + first, elements, count, element_bytes);
            }
        }
        if (share == 0) copy_rest(item, elements * element_bytes);
    }
}
