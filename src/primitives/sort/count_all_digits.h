// Starts a one-sweep sort: one pass over the keys gives the histogram of every digit.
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
