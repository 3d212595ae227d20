// Where the fields of a shuffled texture lie. The host includes this too.
//
// A texture's block is one or two subblocks of 8 bytes, and each of those is two endpoints and then indices.
// A colour's endpoints have 2 bytes, and a single channel's 1. Shuffled, each field of each subblock is a
// plane:
//
//     BC3 block    | a0 | a1 | alpha indices (6) | c0 (2) | c1 (2) | colour indices (4) |
//     n shuffled   | n of a0 | n of a1 | n alpha indices | n of c0 | n of c1 | n colour indices | the rest |
//
// So a field that starts k bytes into a block has its plane n * k bytes into the texture.
#ifndef ZLANE_PRIMITIVES_UNSHUFFLE_TEXTURE_LAYOUT_H
#define ZLANE_PRIMITIVES_UNSHUFFLE_TEXTURE_LAYOUT_H

#include "primitives/unshuffle/unshuffle_args.h"

const uint SUBBLOCK_BYTES = 8;

struct TextureLayout {
    uint subblocks;   // How many a block has: 1 or 2.
    uint has_colour;  // 1 if the last subblock is a colour.
};

struct TextureArgs {
    UnshuffleArgs batch;
    TextureLayout shape;
};

FN uint endpoint_bytes(TextureLayout shape, uint subblock) {
    return subblock + 1 == shape.subblocks ? 1 + shape.has_colour : 1;
}

// How many blocks of a texture are shuffled: the most that make every plane whole words. That is a multiple
// of 2 if all endpoints have 2 bytes, and otherwise of 4.
FN u64 shuffled_blocks(TextureLayout shape, u64 size) {
    u64 blocks = size / SUBBLOCK_BYTES >> (shape.subblocks - 1);
    return blocks - (uint(blocks) & (endpoint_bytes(shape, 0) == 2 ? 1u : 3u));
}

struct TextureField {
    uint start;  // In bytes from the start of its block.
    uint bytes;
};

// Fields 0 and 1 of a subblock are its endpoints, and 2 its indices.
FN TextureField texture_field(TextureLayout shape, uint subblock, uint field) {
    uint endpoint = endpoint_bytes(shape, subblock);
    TextureField found = {SUBBLOCK_BYTES * subblock + field * endpoint,
                          field == 2 ? SUBBLOCK_BYTES - 2 * endpoint : endpoint};
    return found;
}

// Where a block's field lies in a texture of which this many `blocks` are shuffled.
FN u64 shuffled_position(TextureField field, u64 blocks, u64 block) {
    return blocks * field.start + block * field.bytes;
}

#endif
