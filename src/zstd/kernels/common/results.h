// From an item's state to its result.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_RESULTS_H
#define ZLANE_ZSTD_KERNELS_COMMON_RESULTS_H

#include "zstd/kernels/common/stage.h"

// Not for an item that failed with FAILED_FRAMING, whose result the walk has written.
FN BatchResult result_of(DecodeArgs args, uint item, ItemState state) {
    uint reason = state.failure / MAX_BLOCKS;
    BatchResult result = {STATUS_OK, 0, 0, 0};
    if (state.failure == NONE || reason == FAILED_CAPACITY) {
        if (reason == FAILED_CAPACITY) result.status = STATUS_OUTPUT_TOO_SMALL;
        result.size = state.size;
    } else if (reason == FAILED_ADMISSION) {
        // The result tells how many blocks, and if known how much pool, would admit the batch up to here.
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

#endif
