// Turns each item's state into its result. A lane takes an item.
#include "zstd/kernels/common/results.h"

KERNEL(report_items, DecodeArgs, DECODE_THREADS) {
    for (uint item = grid_thread(); item < item_count(args); item += grid_threads()) {
        ItemState state = args.states.at[item];
        if (state.failure != failure_key(FAILED_FRAMING, 0))
            args.results.at[item] = result_of(args, item, state);
    }
}
