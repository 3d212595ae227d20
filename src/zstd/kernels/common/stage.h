// What every stage needs: its share of the work, and the failures of items.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_STAGE_H
#define ZLANE_ZSTD_KERNELS_COMMON_STAGE_H

#include "dialect/wave.h"
#include "zstd/kernels/common/batch.h"

// The host does not know how much work there is, so a grid strides over it by threads or by waves.
FN uint grid_thread() { return group_index() * DECODE_THREADS + thread_index(); }
FN uint grid_threads() { return group_count() * DECODE_THREADS; }
FN uint grid_wave() { return group_index() * (DECODE_THREADS / WAVE_SIZE) + wave_index(); }
FN uint grid_waves() { return group_count() * (DECODE_THREADS / WAVE_SIZE); }

FN uint item_count(DecodeArgs args) { return args.settings.at[0].items; }
FN uint block_count(DecodeArgs args) { return args.counters.at[0].blocks; }

// The item must be one whose blocks fit the scratch.
FN uint first_block(DecodeArgs args, uint item) { return uint(args.blocks_before.at[item]); }

// Where the block's records start. Its literals follow them.
FN Address pool_share(DecodeArgs args, uint block) { return args.pool + args.pool_before.at[block]; }

FN uint queue_length(DecodeArgs args, uint queue) { return args.counters.at[0].queue_length[queue]; }
FN uint queued_at(DecodeArgs args, uint queue, uint place) {
    return args.queues.at[queue * args.max_blocks + place];
}

FN void enqueue(DecodeArgs args, uint queue, uint block) {
    args.queues.at[queue * args.max_blocks + atomic_add(args.counters.at[0].queue_length[queue], 1u)] = block;
}

// Claims `count` places of a queue, and returns the first. It may be past the end.
FN uint take_places(DecodeArgs args, uint queue, uint count) {
    return atomic_add(args.counters.at[0].queue_ticket[queue], count);
}

FN uint failure_key(uint reason, uint block) { return reason * MAX_BLOCKS + block; }

FN void fail_item(DecodeArgs args, uint reason, uint block) {
    atomic_min(args.states.at[args.blocks.at[block].item].failure, failure_key(reason, block));
}

// Whether the item has passed all the stages before the one that finds `reason`.
FN bool survives_to(DecodeArgs args, uint item, uint reason) {
    return atomic_load(args.states.at[item].failure) >= failure_key(reason, 0);
}

#endif
