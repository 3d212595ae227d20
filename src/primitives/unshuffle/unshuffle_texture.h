// Undoes a texture's shuffle. In: a table of items, each in the planes that texture_layout.h draws. Out:
// each item's blocks.
//
// A group takes a share of an item (shares.hpp). A thread gathers the three fields of one subblock of a
// block, and stores them as 8 bytes, or byte by byte if the item is not aligned. It uses no wave operations.
#include "primitives/unshuffle/texture_layout.h"

// Loads a field through the one or two aligned words that hold it. Every plane is whole words, so neither
// reaches outside the item.
FN u64 load_from_words(Address address, uint bytes) {
    uint skipped = uint(address) % 4;
    uint low = load32(address - skipped);
    uint high = load32(address - skipped + (skipped + bytes > 4 ? 4u : 0u));
    return (u64(high) << 32 | low) >> (8 * skipped) << (64 - 8 * bytes) >> (64 - 8 * bytes);
}

// `index` counts the subblocks of all the blocks.
FN void weave_part(TextureLayout shape, Shuffled item, u64 blocks, u64 index) {
    u64 block = index >> (shape.subblocks - 1);
    uint subblock = uint(index) & (shape.subblocks - 1);
    Address target = item.target + SUBBLOCK_BYTES * index;
    bool aligned = uint(item.source) % 4 == 0 && uint(item.target) % SUBBLOCK_BYTES == 0;
    u64 woven = 0;
    UNROLL
    for (uint i = 0; i < 3; ++i) {
        TextureField field = texture_field(shape, subblock, i);
        Address source = item.source + shuffled_position(field, blocks, block);
        uint start = field.start % SUBBLOCK_BYTES;
        if (aligned) {
            woven |= load_from_words(source, field.bytes) << (8 * start);
        } else {
            for (uint at = 0; at < field.bytes; ++at) store8(target + (start + at), load8(source + at));
        }
    }
    if (aligned) store64(target, woven);
}

KERNEL(unshuffle_texture, TextureArgs, UNSHUFFLE_THREADS) {
    uint per_item = args.batch.shares_per_item;
    uint shares = read_count(args.batch.count) * per_item;
    for (uint next = group_index(); next < shares; next += group_count()) {
        Shuffled item = load_shuffled(args.batch.items, next / per_item);
        uint share = next % per_item;
        u64 blocks = shuffled_blocks(args.shape, item.size);
        u64 subblocks = blocks * args.shape.subblocks;
        for (u64 index = u64(share) * UNSHUFFLE_THREADS + flat_thread_index(); index < subblocks;
             index += u64(per_item) * UNSHUFFLE_THREADS)
            weave_part(args.shape, item, blocks, index);
        // What was not shuffled is less than four blocks, so a byte for each thread covers it.
        u64 rest = SUBBLOCK_BYTES * subblocks + flat_thread_index();
        if (share == 0 && rest < item.size) store8(item.target + rest, load8(item.source + rest));
    }
}
