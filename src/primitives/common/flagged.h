// Lists the indices of a tile's flagged items in shared memory, so that adjacent threads can then store
// adjacent items of the output.
//
// Each wave has up to LIST_ROWS consecutive rows of the tile, and each lane one item in each of those. A
// thread keeps its flags in one word, a bit for each row. With two waves of four lanes, a tile of 14
// items lies so:
//
//                  wave 0        wave 1
//     row 0:     0  1  2  3     8  9 10 11
//     row 1:     4  5  6  7    12 13  -  -
#ifndef ZLANE_PRIMITIVES_COMMON_FLAGGED_H
#define ZLANE_PRIMITIVES_COMMON_FLAGGED_H

#include "primitives/common/look_back_args.h"

const uint ROWS_IN_FLIGHT = 8;  // A thread loads this many rows before it uses the first.

SHARED(u16, flagged_items, LIST_ROWS* PRIMITIVE_THREADS);

// How many rows each wave has, in a tile of `size` items.
FN uint rows_of(uint size) { return (size + PRIMITIVE_THREADS - 1) / PRIMITIVE_THREADS; }

// The index in the tile of this thread's item in a row.
FN uint item_in_row(uint row, uint size) {
    return (wave_index() * rows_of(size) + row) * WAVE_SIZE + lane_index();
}

// A bit for each row in which this thread has an item.
FN uint present_rows(uint size) {
    uint left = size - min(item_in_row(0, size), size);
    uint rows = min((left + WAVE_SIZE - 1) / WAVE_SIZE, rows_of(size));
    return rows == 0 ? 0 : ~0u >> (32 - rows);
}

// For a whole wave: writes its flagged items to the list, in order, from `place` on.
FN void list_flagged(uint flags, uint size, uint place) {
    for (uint row = 0; row < rows_of(size); ++row) {
        bool is_flagged = (flags >> row & 1) != 0;
        uint own = place + wave_exclusive_count(is_flagged);
        if (is_flagged) flagged_items[own] = u16(item_in_row(row, size));
        place += wave_count(is_flagged);
    }
}

#endif
