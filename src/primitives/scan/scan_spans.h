// Replaces each group's span with its inclusive sums, starting from the sum of the spans before it.
#include "primitives/scan/spans.h"

KERNEL(scan_spans, ScanArgs, SCAN_THREADS) {
    u64 total = 0;
    group_inclusive_add(thread_index() < group_index() ? args.span_sums.at[thread_index()] : u64(0), total);
    uint end = span_start(args, group_index() + 1);
    for (uint base = span_start(args, group_index()); base < end; base += SCAN_THREADS) {
        uint i = base + thread_index();
        u64 sum = group_inclusive_add(i < end ? args.values.at[i] : u64(0), total);
        if (i < end) args.values.at[i] = sum;
    }
}
