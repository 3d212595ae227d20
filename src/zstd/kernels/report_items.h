// Turns each item's state into its result. A lane takes an item.
#include "zstd/kernels/common/stage.h"

FN BatchResult result_of(DecodeArgs args, uint item, ItemState state) {
    uint reason = state.failure / MAX_BLOCKS;
    BatchResult result = {STATUS_OK, 0, 0, 0};
    if (state.failure == NONE || reason == FAILED_CAPACITY) {
        if (reason == FAILED_CAPACITY) result.status = STATUS_OUTPUT_TOO_SMALL;
        result.size = state.size;
    } else if (reason == FAILED_ADMISSION) {
        u64 blocks = args.blocks_before.at[item + 1];
        result.status = STATUS_SCRATCH_TOO_SMALL;
        result.detail = uint(min(blocks, u64(NONE)));
        if (blocks <= args.max_blocks) result.size = args.pool_before.at[uint(blocks)];
    } else {
        Block block = args.blocks.at[state.failure % MAX_BLOCKS];
        u64 content = block.content - args.items.at[item].source;
        result.status = reason == FAILED_CHECKSUM ? STATUS_CHECKSUM_MISMATCH : STATUS_CORRUPT;
        result.position = reason == FAILED_CHECKSUM ? content + stored_size(block.type, block.size)
                                                    : content - BLOCK_HEADER_BYTES;
    }
    return result;
}

KERNEL(report_items, DecodeArgs, DECODE_THREADS) {
    for (uint item = grid_thread(); item < item_count(args); item += grid_threads()) {
        ItemState state = args.states.at[item];
        if (state.failure != failure_key(FAILED_FRAMING, 0))
            args.results.at[item] = result_of(args, item, state);
    }
}
