// The general compaction. In: flags of any size down to a bit, and up to MAX_COLUMNS arrays with items of any
// number of words. Out: each array's flagged items or their indices, in order, and how many there are.
//
// A group takes a tile, lists its flagged items (flagged.h), and looks back for its place in the output. It
// then copies one array after another. A thread takes a *piece* of an item, which is 4, 8 or 16 bytes, so
// that adjacent threads store adjacent pieces however large the items are.
#include "primitives/compact/compact_args.h"

#define SUM_WORDS 1
#define SUM_KIND OF_INTEGERS
#include "primitives/common/flagged.h"

struct TileSource {
    Address flags;
    uint flag_bits;
    uint tile_size;
};

FN uint load_flag(Address flags, uint flag_bits, uint index) {
    if (flag_bits == 1) return load8(flags + index / 8) >> (index % 8) & 1;
    return min(flag_bits == 8 ? load8(flags + index) : load32(flags + 4 * u64(index)), 1u);
}

// A bit for each row in which this thread's item is flagged. Past the tile's end it loads the last flag
// again, so that where `flag_bits` is a constant there is no branch between the loads.
FN uint load_flags_of(Address flags, uint flag_bits, uint first, uint size) {
    uint bits = 0;
    for (uint row = 0; row < rows_of(size); row += ROWS_IN_FLIGHT) {
        UNROLL
        for (uint i = 0; i < ROWS_IN_FLIGHT; ++i)
            bits |= load_flag(flags, flag_bits, first + min(item_in_row(row + i, size), size - 1))
                    << (row + i);
    }
    return bits & present_rows(size);
}

FN uint load_flags(TileSource source, uint tile, uint size) {
    uint first = tile * source.tile_size;
    if (source.flag_bits == 1) return load_flags_of(source.flags, 1, first, size);
    if (source.flag_bits == 8) return load_flags_of(source.flags, 8, first, size);
    return load_flags_of(source.flags, 32, first, size);
}

FN uint thread_sum_of_tile(TileSource source, uint tile) {
    return count_ones(load_flags(source, tile, source.tile_size));
}

#include "primitives/common/look_back.h"

// The items that a tile keeps of one array.
struct Kept {
    Address source;  // The tile's first item, kept or not.
    Address target;  // Where the first that is kept goes.
    uint item_bytes;
    uint count;
};

const uint PIECES_IN_FLIGHT = 4;

// For the whole group. `piece_bytes` is a constant at each call.
FN void copy_items(Kept kept, uint piece_bytes) {
    uint per_item = kept.item_bytes / piece_bytes;
    uint pieces = kept.count * per_item;
    for (uint first = thread_index(); first < pieces; first += PIECES_IN_FLIGHT * PRIMITIVE_THREADS) {
        uvec4 held[PIECES_IN_FLIGHT];
        UNROLL
        for (uint i = 0; i < PIECES_IN_FLIGHT; ++i) {
            uint piece = min(first + i * PRIMITIVE_THREADS, pieces - 1);
            uint item = uint(flagged_items[piece / per_item]);
            Address address = kept.source + u64(piece_bytes * (item * per_item + piece % per_item));
            u64 pair = piece_bytes == 8 ? load64(address) : u64(0);
            uvec4 small = {piece_bytes == 4 ? load32(address) : uint(pair), uint(pair >> 32), 0, 0};
            held[i] = small;
            if (piece_bytes == 16) held[i] = load128(address);
        }
        UNROLL
        for (uint i = 0; i < PIECES_IN_FLIGHT; ++i) {
            uint piece = first + i * PRIMITIVE_THREADS;
            Address address = kept.target + u64(piece_bytes * piece);
            if (piece < pieces && piece_bytes == 4) store32(address, held[i].x);
            if (piece < pieces && piece_bytes == 8) store64(address, u64(held[i].y) << 32 | held[i].x);
            if (piece < pieces && piece_bytes == 16) store128(address, held[i]);
        }
    }
}

FN void store_indices(Kept kept, uint first_item) {
    for (uint i = thread_index(); i < kept.count; i += PRIMITIVE_THREADS) {
        Address address = kept.target + u64(kept.item_bytes * i);
        store32(address, first_item + uint(flagged_items[i]));
        if (kept.item_bytes == 8) store32(address + 4, 0);
    }
}

// For the whole group: copies the `count` listed items of the tile that starts at `first_item`, in the
// largest pieces that are aligned. Earlier tiles have kept `before` items.
FN void copy_column(Column column, uint item_bytes, uint first_item, uint before, uint count) {
    Kept kept = {column.items + u64(item_bytes) * first_item, column.target + u64(item_bytes) * before,
                 item_bytes, count};
    uint alignment = uint(column.items) | uint(column.target) | item_bytes;
    if (column.items == NULL_ADDRESS) {
        store_indices(kept, first_item);
    } else if (alignment % 16 == 0) {
        copy_items(kept, 16);
    } else if (alignment % 8 == 0) {
        copy_items(kept, 8);
    } else {
        copy_items(kept, 4);
    }
}

// WebGPU must know which argument each address comes from, so the columns cannot be indexed at run time.
FN Column column_at(ColumnsArgs args, uint index) {
    Column column = args.columns[0];
    if (index == 1) column = args.columns[1];
    if (index == 2) column = args.columns[2];
    if (index == 3) column = args.columns[3];
    return column;
}
FN uint item_bytes_at(ColumnsArgs args, uint index) {
    return index < 2 ? (index == 0 ? args.item_bytes[0] : args.item_bytes[1])
                     : (index == 2 ? args.item_bytes[2] : args.item_bytes[3]);
}
STATIC_ASSERT(MAX_COLUMNS == 4);

TUNED(PATIENCE, TUNING(patience));

LEAN_KERNEL(compact_columns, ColumnsArgs, PRIMITIVE_THREADS, 5) {
    uint count = read_count(args.count);
    uint tiles = tiles_of(count, args.tile_size);
    TileSource source = {args.flags, args.flag_bits, args.tile_size};
    LookBack chain = {args.states, PATIENCE, 0};
    for (uint iteration = group_index(); iteration < tiles; iteration += group_count()) {
        uint tile = take_tile(chain, tiles);
        uint size = size_of_tile(count, args.tile_size, tile);
        uint flags = load_flags(source, tile, size);
        GroupSums sums = sum_waves(wave_inclusive_sum(count_ones(flags)));
        publish(chain, tile, TILE_ALONE, sums.total);
        list_flagged(flags, size, sums.before);
        uint before = look_back(chain, source, tile, sums.total);
        for (uint i = 0; i < MAX_COLUMNS && item_bytes_at(args, i) != 0; ++i)
            copy_column(column_at(args, i), item_bytes_at(args, i), tile * args.tile_size, before,
                        sums.total);
        if (tile == tiles - 1 && thread_index() == 0 && args.kept != NULL_ADDRESS)
            store32(args.kept + per_lane(0), before + sums.total);
    }
}
