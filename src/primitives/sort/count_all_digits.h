// Starts a one-sweep sort. In: the keys, which it reads once. Out: a histogram for every pass, in the header.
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
    for (uint tile = group_index(); tile < tiles_of(count, COUNTING_TILE); tile += group_count()) {
        count_digits(args, tile * COUNTING_TILE, min((tile + 1) * COUNTING_TILE, count), 0,
                     args.digits.passes);
    }
    group_sync_shared();
    for (uint pass = 0; pass < args.digits.passes; ++pass) {
        uint bin = pass * BINS + thread_index();
        if (histograms[bin] != 0) atomic_add(WordArray(args.header).at[bin], histograms[bin]);
    }
}
