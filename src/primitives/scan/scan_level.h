// One level of the multi-level scan, which uses no wave operations. A group takes a tile. Each thread sums
// LEVEL_RUN adjacent elements, and the group scans those sums in shared memory.
//
// On the way up there is no target: each tile's sum goes to `tile_sums`, which is the next level's source. On
// the way down `tile_sums` has been scanned, and the target gets each tile's scan, starting from its sum
// there. The top level is one tile. It runs only on the way down, and it alone is given the `total`.
//
// Its variants define:
//   SUM_WORDS, SUM_KIND   what is summed: see sum.h
#include "primitives/scan/elements.h"

// Two halves, read and written in turn, so that a step needs one barrier.
SHARED(Sum, run_sums, 2 * PRIMITIVE_THREADS);

// For the whole group: Hillis and Steele's inclusive scan of the threads' values. It takes eight steps, an
// even number, so the result is in the first half of `run_sums`.
FN void scan_runs(Sum value) {
    uint thread = flat_thread_index();
    uint side = 0;
    run_sums[thread] = value;
    group_sync_shared();
    for (uint distance = 1; distance < PRIMITIVE_THREADS; distance *= 2) {
        if (thread >= distance) value = add(run_sums[side + thread - distance], value);
        side = PRIMITIVE_THREADS - side;
        run_sums[side + thread] = value;
        group_sync_shared();
    }
}

KERNEL(scan_level, ScanArgs, PRIMITIVE_THREADS) {
    uint count = source_count(args);
    uint thread = flat_thread_index();
    for (uint tile = group_index(); tile < tiles_of(count, LEVEL_TILE); tile += group_count()) {
        uint first = tile * LEVEL_TILE + thread * LEVEL_RUN;
        Sum run[LEVEL_RUN];
        Sum sum = 0;
        UNROLL
        for (uint i = 0; i < LEVEL_RUN; ++i)
            run[i] = first + i < count ? load_sum(args.source, first + i, args.order) : Sum(0);
        UNROLL
        for (uint i = 0; i < LEVEL_RUN; ++i) sum = add(sum, run[i]);
        scan_runs(sum);

        Address tile_total =
            args.total != NULL_ADDRESS || args.target != NULL_ADDRESS ? args.total : args.tile_sums;
        if (thread == 0 && tile_total != NULL_ADDRESS)
            store_sum(tile_total, tile, run_sums[PRIMITIVE_THREADS - 1], args.order);
        if (args.target != NULL_ADDRESS) {
            sum = args.tile_sums == NULL_ADDRESS ? Sum(0) : load_sum(args.tile_sums, tile, args.order);
            if (thread != 0) sum = add(sum, run_sums[thread - 1]);
            UNROLL
            for (uint i = 0; i < LEVEL_RUN; ++i) {
                Sum next = add(sum, run[i]);
                if (first + i < count)
                    store_sum(args.target, first + i, args.exclusive != 0 ? sum : next, args.order);
                sum = next;
            }
        }
        group_sync_shared();
    }
}
