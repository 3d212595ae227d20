// Compaction in one pass. A group takes a tile, each wave a run of its
// rows, and each lane an item of every row.
//
// The group counts its flags and looks back for its place in the output. Meanwhile it reads the first
// few rows of items, and afterwards the rest. The kept lanes of a row store side by side, with no need for
// staging. The variant sets ITEM_BYTES.
#include "primitives/common/prefetch.h"
#include "primitives/compact/compact_args.h"

#define SUM_WORDS 1
#define SUM_IS_FLOAT 0
#include "primitives/common/group_sums.h"

const uint HELD_ROWS = 8;  // Few, so that many groups are resident.

struct TileSource {
    u64 flags;
    uint flag_bytes;
};

FN uint first_item() { return wave_index() * COMPACT_ROWS * WAVE_SIZE + lane_index(); }

FN uint load_flag(u64 flags, uint flag_bytes, uint index) {
    return flag_bytes == 1 ? load8(flags + index) : load32(flags + u64(4 * index));
}

// Where `flag_bytes` is a constant, there is no branch between the loads.
FN uint load_whole_rows(u64 flags, uint flag_bytes) {
    uint values[COMPACT_ROWS];
    UNROLL
    for (uint row = 0; row < COMPACT_ROWS; ++row) values[row] = load_flag(flags, flag_bytes, row * WAVE_SIZE);
    uint bits = 0;
    UNROLL
    for (uint row = 0; row < COMPACT_ROWS; ++row) bits |= min(values[row], 1u) << row;
    return bits;
}

// A bit for each of the thread's rows.
FN uint load_flags(TileSource source, uint tile, uint size) {
    u64 flags = source.flags + u64(source.flag_bytes) * (tile * COMPACT_TILE + first_item());
    if (size == COMPACT_TILE)
        return source.flag_bytes == 1 ? load_whole_rows(flags, 1) : load_whole_rows(flags, 4);
    uint bits = 0;
    for (uint row = 0; row < COMPACT_ROWS && first_item() + row * WAVE_SIZE < size; ++row) {
        bits |= min(load_flag(flags, source.flag_bytes, row * WAVE_SIZE), 1u) << row;
    }
    return bits;
}

FN uint sum_of_share(TileSource source, uint tile) {
    return count_ones(load_flags(source, tile, COMPACT_TILE));
}

#include "primitives/common/look_back.h"

// Some rows of a thread's items.
struct Held {
    u64 at[HELD_ROWS];
};

// `first` is the index of the first of them, and `flags` starts with its bit.
FN void load_items(u64 items, uint first, uint flags, INOUT(Held) held) {
    u64 source = items + u64(ITEM_BYTES) * first;
    UNROLL
    for (uint row = 0; row < HELD_ROWS; ++row) {
        u64 address = source + u64(ITEM_BYTES * row * WAVE_SIZE);
        held.at[row] = first + row * WAVE_SIZE;
        if (items != 0 && (flags >> row & 1) != 0)
            held.at[row] = ITEM_BYTES == 4 ? u64(load32(address)) : load64(address);
    }
}

// `place` is where in the output the wave's next item goes.
FN void store_items(u64 target, INOUT(uint) place, uint flags, INOUT(Held) held) {
    REPEAT(row, HELD_ROWS, {
        bool keep = (flags >> row & 1) != 0;
        u64 address = target + u64(ITEM_BYTES) * (place + wave_exclusive_count(keep));
        if (keep && ITEM_BYTES == 4) store32(address, uint(held.at[row]));
        if (keep && ITEM_BYTES == 8) store64(address, held.at[row]);
        place += wave_count(keep);
    });
}

LEAN_KERNEL(compact_tiles, CompactArgs, PRIMITIVE_THREADS, 6) {
    uint count = read_count(args.count);
    uint tiles = tiles_of(count, COMPACT_TILE);
    TileSource source = {args.flags, args.flag_bytes};
    for (uint turn = group_index(); turn < tiles; turn += group_count()) {
        uint tile = take_tile(args.chain, tiles);
        prefetch_tile(args.flags, args.flag_bytes, count, COMPACT_TILE, tile + TILES_AHEAD);
        uint flags = load_flags(source, tile, size_of_tile(count, COMPACT_TILE, tile));
        uint first = tile * COMPACT_TILE + first_item();
        Held held;
        load_items(args.items, first, flags, held);
        GroupSums sums = sum_waves(wave_inclusive_sum(count_ones(flags)));
        uint before = look_back(args.chain, source, tile, sums.total);
        uint place = before + sums.before;
        store_items(args.target, place, flags, held);
        for (uint row = HELD_ROWS; row < COMPACT_ROWS; row += HELD_ROWS) {
            load_items(args.items, first + row * WAVE_SIZE, flags >> row, held);
            store_items(args.target, place, flags >> row, held);
        }
        if (tile == tiles - 1 && thread_index() == 0 && args.kept != 0)
            store32(args.kept + per_lane(0), before + sums.total);
    }
}
