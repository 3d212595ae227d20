// The arguments of the scan's kernels. The host includes this too.
#ifndef ZLANE_PRIMITIVES_SCAN_SCAN_ARGS_H
#define ZLANE_PRIMITIVES_SCAN_SCAN_ARGS_H

const uint SCAN_THREADS = 256;

POINTER64(ScanValues, u64);

struct ScanArgs {
    ScanValues values;
    ScanValues span_sums;  // One for each group.
    u64 count_address;     // 0 if there are `max_count` values.
    uint max_count;
    uint unused;
};

#endif
