// Starts a one-sweep sort. In: the keys, which it reads once. Out: a histogram for every digit, and the
// digits on which all the keys agree, in the header.
//
// A group counts its tiles in shared memory (counting.h). At the end, thread b adds bin b of each histogram
// to the header, which was zeroed.
//
// Its variants define:
//   KEY_WORDS   the words in a key: 1 or 2
#include "primitives/sort/counting.h"

const uint COUNTING_TILE = COUNTING_ROWS * PRIMITIVE_THREADS;

KERNEL(count_all_digits, SortArgs, PRIMITIVE_THREADS) {
    for (uint pass = 0; pass < args.digits.passes; ++pass) histograms[pass * BINS + thread_index()] = 0;
    group_sync_shared();
    uint count = read_count(args.count);
    uint counted = 0;
    for (uint tile = group_index(); tile < tiles_of(count, COUNTING_TILE); tile += group_count()) {
        counted += size_of_tile(count, COUNTING_TILE, tile);
        count_digits(args, tile * COUNTING_TILE, min((tile + 1) * COUNTING_TILE, count), 0,
                     args.digits.passes);
    }
    group_sync_shared();
    for (uint pass = 0; pass < args.digits.passes; ++pass) {
        uint bin = pass * BINS + thread_index();
        uint size = histograms[bin];
        // A bin can only get all the keys if it has all of this group's. The other bins do not ask for the
        // atomic's result, which they would have to wait for.
        if (size != 0 && size != counted) atomic_add(WordArray(args.header).at[bin], size);
        if (size != 0 && size == counted && atomic_add(WordArray(args.header).at[bin], size) + size == count)
            atomic_add(WordArray(args.header).at[SORT_AGREED], 1u << pass);
    }
}
