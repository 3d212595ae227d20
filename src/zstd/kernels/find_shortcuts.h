// Finds shortcuts through the longest items: see common/shortcuts.h. A group takes a range of an item.
//
// In: the items. Out: every shortcut.
//
// To guess a range's first header, threads try every position. About one in 40 could be a header by chance.
// But a header tells where the next is, and a position that leads on through eight such is nearly always
// true.
#include "zstd/kernels/common/group_min.h"
#include "zstd/kernels/common/shortcuts.h"

const uint CONVINCING_HEADERS = 8;
const uint MIN_RANGE_BYTES = 2 * MAX_BLOCK_SIZE;
const uint THREAD_POSITIONS = 32;  // A thread tries this many at a time, with a bit of a word for each.
// A pattern in the data can read as a long list of tiny blocks, which one thread would follow for nothing. So
// a shortcut ends once it has SPARE_BLOCKS more than blocks of this size would make.
const uint MIN_MEAN_BLOCK_BYTES = 256;
const uint SPARE_BLOCKS = 64;

// Of the items that could have this route, the longest, to a factor of two; NONE if they are all short.
FN uint find_longest(FirstArgs args, uint route) {
    uint items = read_count(args.item_count);
    uint routes = args.routes;
    uint key = NONE;
    for (uint item = route + routes * thread_index(); item < items; item += routes * DECODE_THREADS) {
        uint length = uint(args.items.at[item].source_size / MIN_SHORTCUT_INPUT);
        if (length != 0 && args.items.at[item].target_capacity >= MIN_GUESSED_OUTPUT)
            key = min(key, leading_zeros(length) * MAX_BLOCKS + item);
    }
    key = group_min(key);
    return key == NONE ? NONE : key % MAX_BLOCKS;
}

// Where the block at `at` ends, if it can be in a shortcut; else NULL_ADDRESS. It must not end its frame, and
// must have a header after it. It must not be empty, since zeros would read as a list of empty blocks.
FN Address inner_block_end(Address at, Address end) {
    BlockHeader block = read_block_header(at);
    Address next = block.content + stored_size(block.type, block.size);
    bool inner = !block.last && is_sound(block, MAX_BLOCK_SIZE) && block.size != 0;
    return inner && next + BLOCK_HEADER_BYTES <= end ? next : NULL_ADDRESS;
}

FN bool starts_a_list(Address at, Address end) {
    for (uint i = 0; i < CONVINCING_HEADERS && at != NULL_ADDRESS; ++i) at = inner_block_end(at, end);
    return at != NULL_ADDRESS;
}

// The likely first header of a range, or NULL_ADDRESS. The whole group calls this. It tries a little over one
// block's size of positions. A range is twice that, so no read leaves the item.
FN Address guess_start(Address range, Address end) {
    for (uint base = 0; base <= MAX_BLOCK_SIZE; base += THREAD_POSITIONS * DECODE_THREADS) {
        uint first = base + thread_index();
        uint likely = 0;
        UNROLL
        for (uint i = 0; i < THREAD_POSITIONS; ++i)
            likely |= uint(inner_block_end(range + first + u64(i * DECODE_THREADS), end) != NULL_ADDRESS)
                      << i;
        uint found = NONE;
        while (likely != 0) {
            uint i = floor_log2(likely);
            likely -= 1u << i;
            if (starts_a_list(range + first + u64(i * DECODE_THREADS), end))
                found = first + i * DECODE_THREADS;
        }
        found = group_min(found);
        if (found != NONE) return range + found;
    }
    return NULL_ADDRESS;
}

// The shortcut through range `index` of an item. The whole group calls this, and thread 0 gets the result.
FN Shortcut find_shortcut(FirstArgs args, uint item, uint index) {
    Shortcut shortcut = {BEYOND_ALL, NULL_ADDRESS, item, 0, 0, NONE, 0, 0};
    if (item == NONE) return shortcut;
    BatchItem whole = args.items.at[item];
    u64 range_bytes = max(whole.source_size / ROUTE_SHORTCUTS, u64(MIN_RANGE_BYTES));
    Address range = whole.source + range_bytes * index;
    Address end = whole.source + whole.source_size;
    if (range + range_bytes > end) return shortcut;

    shortcut.start = guess_start(range, end);
    // A walk reads a frame's first block header along with the frame's, and so never stands before it.
    if (index == 0 && shortcut.start != NULL_ADDRESS) shortcut.start = inner_block_end(shortcut.start, end);
    shortcut.end = shortcut.start;
    while (thread_index() == 0 && shortcut.start != NULL_ADDRESS && shortcut.end < range + range_bytes) {
        Address next = inner_block_end(shortcut.end, end);
        bool crowded =
            shortcut.blocks > SPARE_BLOCKS + (shortcut.end - shortcut.start) / MIN_MEAN_BLOCK_BYTES;
        if (next == NULL_ADDRESS || crowded) break;
        shortcut.largest = max(shortcut.largest, read_block_header(shortcut.end).size);
        shortcut.end = next;
        ++shortcut.blocks;
    }
    return shortcut;
}

// The grid has the same number of groups for each route.
KERNEL(find_shortcuts, FirstArgs, DECODE_THREADS) {
    uint routes = args.routes;
    uint route = group_index() % routes;
    uint item = find_longest(args, route);
    for (uint index = group_index() / routes; index < ROUTE_SHORTCUTS; index += group_count() / routes) {
        Shortcut shortcut = find_shortcut(args, item, index);
        if (thread_index() == 0)
            shortcuts_after(args.settings).at[route * ROUTE_SHORTCUTS + index] = shortcut;
    }
}
