// Writing down what a walk finds.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_DESCRIBE_H
#define ZLANE_ZSTD_KERNELS_COMMON_DESCRIBE_H

#include "zstd/kernels/common/stage.h"

struct Index {
    Frames frames;
    Blocks blocks;
    Presets presets;
    uint item;
    uint frame;  // The first block of the walk's frame.
};

// The walk's block, and after a last one its frame.
FN void describe_block(Index index, Walk walk, uint block) {
    index.blocks.at[block].content = walk.block.content;
    index.blocks.at[block].size = walk.block.size;
    index.blocks.at[block].type = walk.block.type;
    index.blocks.at[block].item = index.item;
    index.blocks.at[block].frame = index.frame;
    if (!walk.block.last) return;

    Frame frame = {NO_ADDRESS,
                   walk.frame.content_size,
                   find_preset(index.presets, walk.frame.dictionary_id),
                   walk.frame.window,
                   block + 1 - index.frame,
                   uint(walk.frame.has_content_size),
                   uint(walk.frame.has_checksum),
                   walk.frame.has_checksum ? stored_checksum(walk) : 0,
                   NONE};
    index.frames.at[index.frame] = frame;
}

#endif
