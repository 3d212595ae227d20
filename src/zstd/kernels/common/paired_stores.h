// Storing vectors one after another from a single lane, while the other lanes store far away.
//
// A cache's sector has 32 bytes. Filling one in two halves with a pause between them costs far more than
// filling it at once: half as much again, for the whole literals stage on an H100. So a vector that is a
// sector's first half is held until the second comes.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_PAIRED_STORES_H
#define ZLANE_ZSTD_KERNELS_COMMON_PAIRED_STORES_H

TUNED(PAIRS_STORES, TUNING(pairs_stores));

// `held` is the lane's vector before this one, unless this `is_first`. No other follows one that `is_last`.
FN void store_paired(INOUT(uvec4) held, Address address, uvec4 vector, bool is_first, bool is_last) {
    if (PAIRS_STORES == 0) {
        store128(address, vector);
        return;
    }
    bool is_second_half = uint(address) % 32 != 0;
    if (is_second_half && !is_first) store128(address - 16, held);
    if (is_second_half || is_last) store128(address, vector);
    held = vector;
}

#endif
