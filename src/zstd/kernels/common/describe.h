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

FN void describe_header(Catalog catalog, BlockHeader header, uint block) {
    catalog.blocks.at[block].content = header.content;
    catalog.blocks.at[block].size = header.size;
    catalog.blocks.at[block].type = header.type;
    catalog.blocks.at[block].item = catalog.item;
    catalog.blocks.at[block].frame = catalog.frame;
}

// A walk is serial, so each instruction of a step counts. This takes the usual steps with as few as can be:
// those over sound blocks, which neither start nor end their frame, and which end by `stop`. Any other is
// left for next_block(). Returns how many it took. They are written from number `first` on, up to `end`.
FN uint pass_inner_blocks(Catalog catalog, INOUT(Walk) walk, Address stop, uint first, uint end) {
    if (walk.block.last) return 0;
    uint largest = block_maximum(walk.frame.window);
    uint left = uint(min((stop < walk.end ? stop : walk.end) - walk.at, u64(NONE)));
    uint room = end - min(first, end);
    uint passed = 0;
    for (; left >= BLOCK_HEADER_BYTES; ++passed) {
        BlockHeader header = read_block_header(walk.at);
        uint length = BLOCK_HEADER_BYTES + stored_size(header.type, header.size);
        if (header.last || !is_sound(header, largest) || length > left) break;
        if (passed < room) describe_header(catalog, header, first + passed);
        walk.at += length;
        left -= length;
    }
    return passed;
}

// Writes the walk's latest block as number `block`, and with a frame's last block the frame too.
FN void describe_block(Catalog catalog, Walk walk, uint block) {
    describe_header(catalog, walk.block, block);
    if (!walk.block.last) return;

    Frame frame = {NULL_ADDRESS,
                   walk.frame.content_size,
                   find_preset(catalog.presets, walk.frame.dictionary_id),
                   0,
                   walk.frame.window,
                   block + 1 - catalog.frame,
                   uint(walk.frame.has_content_size),
                   uint(walk.frame.has_checksum),
                   walk.frame.has_checksum ? stored_checksum(walk) : 0,
                   NONE};
    catalog.frames.at[catalog.frame] = frame;
}

#endif
