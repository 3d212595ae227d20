// Sums each group's span of the values.
#include "primitives/scan/spans.h"

KERNEL(reduce_spans, ScanArgs, SCAN_THREADS) {
    u64 own = 0;
    uint end = span_start(args, group_index() + 1);
    for (uint i = span_start(args, group_index()) + thread_index(); i < end; i += SCAN_THREADS) {
        own += args.values.at[i];
    }
    u64 total = 0;
    group_inclusive_add(own, total);
    if (thread_index() == 0) args.span_sums.at[group_index()] = total;
}
