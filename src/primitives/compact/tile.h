// A tile of a compaction. Each wave has TILE_ROWS consecutive rows, and each lane one item in each of those.
// The lanes that keep their item of a row store side by side, so no item passes through shared memory.
//
// The includer defines:
//   ITEM_BYTES   the size of an item: 4 or 8
//   TILE_ROWS    the items that each thread takes, up to 32
//   HELD_ROWS    how many of those it loads at once
#ifndef ZLANE_PRIMITIVES_COMPACT_TILE_H
#define ZLANE_PRIMITIVES_COMPACT_TILE_H

#include "primitives/compact/compact_args.h"

#define SUM_WORDS 1
#define SUM_KIND OF_INTEGERS
#include "primitives/common/group_sums.h"

const uint TILE_ITEMS = TILE_ROWS * PRIMITIVE_THREADS;

struct TileSource {
    Address flags;
    uint flag_bytes;  // 0 for bits.
};

// The index in the tile of this thread's item in row 0. Each further row adds WAVE_SIZE.
FN uint first_item() { return wave_index() * TILE_ROWS * WAVE_SIZE + lane_index(); }

// `flags` is the address of this thread's flag in row 0, and `index` is a multiple of WAVE_SIZE.
FN uint load_flag(Address flags, uint flag_bytes, uint index) {
    if (flag_bytes == 0) return load8(flags + index / 8) >> (lane_index() + index) % 8 & 1;
    return flag_bytes == 1 ? load8(flags + index) : load32(flags + u64(4 * index));
}

// load_flags() for a full tile. Where `flag_bytes` is a constant, there is no branch between the loads.
FN uint load_whole_rows(Address flags, uint flag_bytes) {
    uint values[TILE_ROWS];
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) values[row] = load_flag(flags, flag_bytes, row * WAVE_SIZE);
    uint bits = 0;
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) bits |= min(values[row], 1u) << row;
    return bits;
}

// A bit for each row in which this thread's item is flagged.
FN uint load_flags(TileSource source, uint tile, uint size) {
    uint first = tile * TILE_ITEMS + first_item();
    Address flags = source.flags + (source.flag_bytes == 0 ? u64(first / 8) : u64(source.flag_bytes) * first);
    if (size == TILE_ITEMS && source.flag_bytes == 0) return load_whole_rows(flags, 0);
    if (size == TILE_ITEMS)
        return source.flag_bytes == 1 ? load_whole_rows(flags, 1) : load_whole_rows(flags, 4);
    uint bits = 0;
    for (uint row = 0; row < TILE_ROWS && first_item() + row * WAVE_SIZE < size; ++row) {
        bits |= min(load_flag(flags, source.flag_bytes, row * WAVE_SIZE), 1u) << row;
    }
    return bits;
}

// Some rows of a thread's items.
struct Held {
    u64 at[HELD_ROWS];
};

// Loads the flagged ones of this thread's next HELD_ROWS items, or without `items` takes their indices.
// `first` is the index of the first in the array, and bit 0 of `flags` is its flag.
FN void load_items(Address items, uint first, uint flags, INOUT(Held) held) {
    Address source = items + u64(ITEM_BYTES) * first;
    UNROLL
    for (uint row = 0; row < HELD_ROWS; ++row) {
        Address address = source + u64(ITEM_BYTES * row * WAVE_SIZE);
        held.at[row] = first + row * WAVE_SIZE;
        if (items != NULL_ADDRESS && (flags >> row & 1) != 0)
            held.at[row] = ITEM_BYTES == 4 ? u64(load32(address)) : load64(address);
    }
}

// For a whole wave: stores the flagged items from `place` on in the output, and moves `place` past them.
FN void store_items(Address target, INOUT(uint) place, uint flags, INOUT(Held) held) {
    REPEAT(row, HELD_ROWS, {
        bool keep = (flags >> row & 1) != 0;
        Address address = target + u64(ITEM_BYTES) * (place + wave_exclusive_count(keep));
        if (keep && ITEM_BYTES == 4) store32(address, uint(held.at[row]));
        if (keep && ITEM_BYTES == 8) store64(address, held.at[row]);
        place += wave_count(keep);
    });
}

FN void store_kept(CompactArgs args, uint kept) {
    if (thread_index() == 0 && args.kept != NULL_ADDRESS) store32(args.kept + per_lane(0), kept);
}

#endif
