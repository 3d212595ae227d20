// Writing what a walk finds into the batch's arrays of blocks and frames.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_DESCRIBE_H
#define ZLANE_ZSTD_KERNELS_COMMON_DESCRIBE_H

#include "zstd/kernels/common/stage.h"

// Those arrays, and whose blocks are being written to them.
struct Catalog {
    Frames frames;
    Blocks blocks;
    Presets presets;
    uint item;
    uint frame;  // The first block of the walk's frame.
};

// Writes the walk's latest block as number `block`, and with a frame's last block the frame too.
FN void describe_block(Catalog catalog, Walk walk, uint block) {
    catalog.blocks.at[block].content = walk.block.content;
    catalog.blocks.at[block].size = walk.block.size;
    catalog.blocks.at[block].type = walk.block.type;
    catalog.blocks.at[block].item = catalog.item;
    catalog.blocks.at[block].frame = catalog.frame;
    if (!walk.block.last) return;

    Frame frame = {NULL_ADDRESS,
                   walk.frame.content_size,
                   find_preset(catalog.presets, walk.frame.dictionary_id),
                   walk.frame.window,
                   block + 1 - catalog.frame,
                   uint(walk.frame.has_content_size),
                   uint(walk.frame.has_checksum),
                   walk.frame.has_checksum ? stored_checksum(walk) : 0,
                   NONE};
    catalog.frames.at[catalog.frame] = frame;
}

#endif
