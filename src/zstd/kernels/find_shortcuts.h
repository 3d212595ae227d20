// Finds shortcuts through the longest items: see shortcuts.h. A group takes a part of an item.
//
// About one position in 40 looks like a header, so the first with eight in a row nearly always is one.
//
// In: the items. Out: every shortcut.
#include "zstd/kernels/common/shortcuts.h"

const uint HEADERS_IN_A_ROW = 8;
const uint MIN_PART_BYTES = 2 * MAX_BLOCK_SIZE;
const uint THREAD_POSITIONS = 32;  // At a time: the bits of a word.
// A pattern in the content can read as a long list of tiny blocks, so a run stops once its blocks are too
// short.
const uint MIN_MEAN_BLOCK_BYTES = 256;
const uint SPARE_BLOCKS = 64;

SHARED(uint, lowest_value, 1);

// For the whole group.
FN uint group_min(uint value) {
    if (thread_index() == 0) lowest_value[0] = NONE;
    group_sync_shared();
    if (value != NONE) atomic_min(lowest_value[0], value);
    group_sync_shared();
    uint lowest = per_lane(lowest_value[0]);
    group_sync_shared();
    return lowest;
}

// The item of a row that has the most bytes, to a factor of two; NONE if they are all short.
FN uint find_longest(FirstArgs args, uint row) {
    uint items = read_count(args.item_count);
    uint rows = args.shortcut_rows;
    uint key = NONE;
    for (uint item = row + rows * thread_index(); item < items; item += rows * DECODE_THREADS) {
        uint length = uint(args.items.at[item].source_size / MIN_SHORTCUT_ITEM);
        key = min(key, length == 0 ? NONE : leading_zeros(length) * MAX_BLOCKS + item);
    }
    key = group_min(key);
    return key == NONE ? NONE : key % MAX_BLOCKS;
}

// Where the block at `at` ends, if it can be in a shortcut; else 0. It must have a header after it, and
// content, as zeros would make a row of empty blocks.
FN Address inner_block_end(Address at, Address end) {
    BlockHeader block = read_block_header(at);
    Address next = block.content + stored_size(block.type, block.size);
    bool inner = !block.last && block.type <= BLOCK_COMPRESSED && block.size - 1 < MAX_BLOCK_SIZE;
    return inner && next + BLOCK_HEADER_BYTES <= end ? next : NO_ADDRESS;
}

FN bool starts_a_row(Address at, Address end) {
    for (uint i = 0; i < HEADERS_IN_A_ROW && at != NO_ADDRESS; ++i) at = inner_block_end(at, end);
    return at != NO_ADDRESS;
}

// For the whole group: the likely first header of a part, or 0. The part holds a block of any size, and more.
FN Address guess_entry(Address part, Address end) {
    for (uint base = 0; base <= MAX_BLOCK_SIZE; base += THREAD_POSITIONS * DECODE_THREADS) {
        uint first = base + thread_index();
        uint likely = 0;
        UNROLL
        for (uint i = 0; i < THREAD_POSITIONS; ++i)
            likely |= uint(inner_block_end(part + first + u64(i * DECODE_THREADS), end) != NO_ADDRESS) << i;
        uint found = NONE;
        while (likely != 0) {
            uint i = floor_log2(likely);
            likely -= 1u << i;
            if (starts_a_row(part + first + u64(i * DECODE_THREADS), end)) found = first + i * DECODE_THREADS;
        }
        found = group_min(found);
        if (found != NONE) return part + found;
    }
    return NO_ADDRESS;
}

// For the whole group; thread 0 gets the result.
FN Shortcut find_shortcut(FirstArgs args, uint item, uint index) {
    Shortcut shortcut = {NO_ADDRESS, NO_ADDRESS, item, 0, 0, NONE, 0, 0};
    if (item == NONE) return shortcut;
    BatchItem ranges = args.items.at[item];
    u64 part_bytes = max(ranges.source_size / ROW_SHORTCUTS, u64(MIN_PART_BYTES));
    Address part = ranges.source + part_bytes * index;
    Address end = ranges.source + ranges.source_size;
    if (part + part_bytes > end) return shortcut;

    shortcut.entry = guess_entry(part, end);
    shortcut.exit = shortcut.entry;
    while (thread_index() == 0 && shortcut.entry != NO_ADDRESS && shortcut.exit < part + part_bytes) {
        Address next = inner_block_end(shortcut.exit, end);
        bool crowded =
            shortcut.blocks > SPARE_BLOCKS + (shortcut.exit - shortcut.entry) / MIN_MEAN_BLOCK_BYTES;
        if (next == NO_ADDRESS || crowded) break;
        shortcut.largest = max(shortcut.largest, read_block_header(shortcut.exit).size);
        shortcut.exit = next;
        ++shortcut.blocks;
    }
    return shortcut;
}

// The grid has the same number of groups for each row.
KERNEL(find_shortcuts, FirstArgs, DECODE_THREADS) {
    uint rows = args.shortcut_rows;
    uint row = group_index() % rows;
    uint item = find_longest(args, row);
    for (uint index = group_index() / rows; index < ROW_SHORTCUTS; index += group_count() / rows) {
        Shortcut shortcut = find_shortcut(args, item, index);
        if (thread_index() == 0) shortcuts_after(args.settings).at[row * ROW_SHORTCUTS + index] = shortcut;
    }
}
