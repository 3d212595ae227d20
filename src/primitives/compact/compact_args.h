// The arguments of the compaction's kernels. The host includes this too.
#ifndef ZLANE_PRIMITIVES_COMPACT_COMPACT_ARGS_H
#define ZLANE_PRIMITIVES_COMPACT_COMPACT_ARGS_H

#include "primitives/common/count.h"
#include "primitives/common/look_back_args.h"

const uint COMPACT_ROWS = 32;  // The items that a thread takes of a tile. Their flags fill a word.
const uint COMPACT_TILE = COMPACT_ROWS * PRIMITIVE_THREADS;

const uint SHORT_COMPACT_ROWS = 8;
const uint SHORT_COMPACT_TILE = SHORT_COMPACT_ROWS * PRIMITIVE_THREADS;

struct CompactArgs {
    CountArg count;
    Address flags;
    Address items;  // NULL_ADDRESS to write indices.
    Address target;
    Address kept;  // Where the number of kept items goes, or NULL_ADDRESS.
    LookBack chain;
    uint flag_bytes;  // 0 for bits, which compact_short does not take.
    uint unused;
};

const uint MAX_COLUMNS = 4;

// One of the arrays that share the flags.
struct Column {
    Address items;  // NULL_ADDRESS to write indices.
    Address target;
};

struct ColumnsArgs {
    PlannedCount count;
    Address flags;
    Address kept;    // Where the number of kept items goes, or NULL_ADDRESS.
    Address states;  // As in LookBack.
    Column columns[MAX_COLUMNS];
    uint item_bytes[MAX_COLUMNS];  // 0 after the last column.
    uint flag_bits;                // The size of a flag: 1, 8 or 32.
    uint tile_size;
};

#endif
