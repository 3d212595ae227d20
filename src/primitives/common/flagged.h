// The list of a tile's flagged items, in shared memory, from which a group can store them side by side.
//
// A tile has up to LIST_ROWS rows. Each wave has a run of them, and each lane an item of every row, whose
// flags it keeps as the bits of a word.
#ifndef ZLANE_PRIMITIVES_COMMON_FLAGGED_H
#define ZLANE_PRIMITIVES_COMMON_FLAGGED_H

#include "primitives/common/look_back_args.h"

const uint ROWS_IN_FLIGHT = 8;  // Of which a thread loads the flags at once.

SHARED(u16, flagged_items, LIST_ROWS* PRIMITIVE_THREADS);

FN uint rows_of(uint size) { return (size + PRIMITIVE_THREADS - 1) / PRIMITIVE_THREADS; }

// The index of this thread's item of a row, in a tile of `size` items.
FN uint item_in_row(uint row, uint size) {
    return (wave_index() * rows_of(size) + row) * WAVE_SIZE + lane_index();
}

// A bit for each row in which this thread has an item.
FN uint present_rows(uint size) {
    uint left = size - min(item_in_row(0, size), size);
    uint rows = min((left + WAVE_SIZE - 1) / WAVE_SIZE, rows_of(size));
    return rows == 0 ? 0 : ~0u >> (32 - rows);
}

// For a whole wave, whose first flagged item goes at `place` in the list.
FN void list_flagged(uint flags, uint size, uint place) {
    for (uint row = 0; row < rows_of(size); ++row) {
        bool is_flagged = (flags >> row & 1) != 0;
        uint own = place + wave_exclusive_count(is_flagged);
        if (is_flagged) flagged_items[own] = u16(item_in_row(row, size));
        place += wave_count(is_flagged);
    }
}

#endif
