// Starts a primitive. In: its count. Out: a DevicePlan, with the count and the sizes of the dispatches to
// come, and zeros in as much scratch as that count needs.
//
// The first thread writes the plan, and each thread zeroes a word at a time. It uses no wave operations.
#include "primitives/common/count.h"

KERNEL(plan_dispatches, PlanArgs, PRIMITIVE_THREADS) {
    launch_next_early();
    uint count = read_count(args.count);
    uint tile_words = args.words_per_tile * tiles_of(count, args.tile_sizes[0]);
    uint thread = group_index() * PRIMITIVE_THREADS + flat_thread_index();
    if (thread == 0) {
        UNROLL
        for (uint grid = 0; grid < PLAN_GRIDS; ++grid) {
            Grid size = {min(tiles_of(count, args.tile_sizes[grid]), args.max_groups[grid]), 1, 1};
            args.plan.at[0].grids[grid] = size;
        }
        args.plan.at[0].count = count;
        args.plan.at[0].tile_words = tile_words;
    }
    uint words = args.zeroed == NULL_ADDRESS ? 0 : args.fixed_words + tile_words;
    for (uint word = thread; word < words; word += group_count() * PRIMITIVE_THREADS) {
        store32(args.zeroed + 4 * u64(word), 0);
    }
}
