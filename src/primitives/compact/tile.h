// A tile of a compaction. Each wave has a run of its rows, and each lane an item of every row. The kept lanes
// of a row store side by side, with no need for staging.
//
// The includer sets TILE_ROWS, and HELD_ROWS, of which a thread loads the items at once. The variant sets
// ITEM_BYTES.
#ifndef ZLANE_PRIMITIVES_COMPACT_TILE_H
#define ZLANE_PRIMITIVES_COMPACT_TILE_H

#include "primitives/compact/compact_args.h"

#define SUM_WORDS 1
#define SUM_KIND OF_INTEGERS
#include "primitives/common/group_sums.h"

const uint TILE_ITEMS = TILE_ROWS * PRIMITIVE_THREADS;

struct TileSource {
    Address flags;
    uint flag_bytes;
};

FN uint first_item() { return wave_index() * TILE_ROWS * WAVE_SIZE + lane_index(); }

FN uint load_flag(Address flags, uint flag_bytes, uint index) {
    return flag_bytes == 1 ? load8(flags + index) : load32(flags + u64(4 * index));
}

// Where `flag_bytes` is a constant, there is no branch between the loads.
FN uint load_whole_rows(Address flags, uint flag_bytes) {
    uint values[TILE_ROWS];
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) values[row] = load_flag(flags, flag_bytes, row * WAVE_SIZE);
    uint bits = 0;
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) bits |= min(values[row], 1u) << row;
    return bits;
}

// A bit for each of the thread's rows.
FN uint load_flags(TileSource source, uint tile, uint size) {
    Address flags = source.flags + u64(source.flag_bytes) * (tile * TILE_ITEMS + first_item());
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

// `first` is the index of the first of them, and `flags` starts with its bit.
FN void load_items(Address items, uint first, uint flags, INOUT(Held) held) {
    Address source = items + u64(ITEM_BYTES) * first;
    UNROLL
    for (uint row = 0; row < HELD_ROWS; ++row) {
        Address address = source + u64(ITEM_BYTES * row * WAVE_SIZE);
        held.at[row] = first + row * WAVE_SIZE;
        if (items != NO_ADDRESS && (flags >> row & 1) != 0)
            held.at[row] = ITEM_BYTES == 4 ? u64(load32(address)) : load64(address);
    }
}

// `place` is where in the output the wave's next item goes.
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
    if (thread_index() == 0 && args.kept != NO_ADDRESS) store32(args.kept + per_lane(0), kept);
}

#endif
