// Compaction in one pass. A group takes a tile, each wave a run of its
// rows, and each lane an item of every row.
//
// The group counts its flags and looks back for its place in the output. Only then does it read the items, so
// it holds one word a thread while it waits. The kept lanes of a row store side by side, with no need for
// staging. The variant sets ITEM_BYTES.
#include "primitives/common/prefetch.h"
#include "primitives/compact/compact_args.h"

#define SUM_WORDS 1
#define SUM_IS_FLOAT 0
#include "primitives/common/group_sums.h"

const uint ROWS_IN_FLIGHT = 16;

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

// `first` is the thread's first item, and `target` the wave's place.
FN void move_items(u64 items, uint first, uint flags, u64 target) {
    u64 source = items + u64(ITEM_BYTES) * first;
    uint place = 0;
    UNROLL
    for (uint base = 0; base < COMPACT_ROWS; base += ROWS_IN_FLIGHT) {
        u64 values[ROWS_IN_FLIGHT];
        UNROLL
        for (uint i = 0; i < ROWS_IN_FLIGHT; ++i) {
            uint distance = (base + i) * WAVE_SIZE;
            u64 address = source + u64(ITEM_BYTES * distance);
            values[i] = first + distance;
            if (items != 0 && (flags >> (base + i) & 1) != 0)
                values[i] = ITEM_BYTES == 4 ? u64(load32(address)) : load64(address);
        }
        REPEAT_MANY(i, ROWS_IN_FLIGHT, {
            bool keep = (flags >> (base + i) & 1) != 0;
            u64 address = target + u64(ITEM_BYTES * (place + wave_exclusive_count(keep)));
            if (keep && ITEM_BYTES == 4) store32(address, uint(values[i]));
            if (keep && ITEM_BYTES == 8) store64(address, values[i]);
            place += wave_count(keep);
        });
    }
}

KERNEL(compact_tiles, CompactArgs, PRIMITIVE_THREADS) {
    uint count = read_count(args.count);
    uint tiles = tiles_of(count, COMPACT_TILE);
    TileSource source = {args.flags, args.flag_bytes};
    for (uint turn = group_index(); turn < tiles; turn += group_count()) {
        uint tile = take_tile(args.chain);
        prefetch_tile(args.flags, args.flag_bytes, count, COMPACT_TILE, tile + TILES_AHEAD);
        uint flags = load_flags(source, tile, size_of_tile(count, COMPACT_TILE, tile));
        GroupSums sums = sum_waves(wave_inclusive_sum(count_ones(flags)));
        uint before = look_back(args.chain, source, tile, sums.total);
        u64 target = args.target + u64(ITEM_BYTES) * (before + sums.before);
        move_items(args.items, tile * COMPACT_TILE + first_item(), flags, target);
        if (tile == tiles - 1 && thread_index() == 0 && args.kept != 0)
            store32(args.kept + per_lane(0), before + sums.total);
    }
}
