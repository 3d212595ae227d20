// Shortcuts through the block headers of a large item. Those are a linked list, since each tells where the
// next is, and one lane would take a trip to memory for every block.
//
// find_shortcuts cuts the item into ranges, guesses the first header in each, and follows the list from there
// to the next range, in all ranges at once. A guess is never trusted: the item's own walk takes a shortcut
// only on arriving exactly at its start, and then it would have read the same headers. A wrong guess costs
// the time to walk that range.
//
//     ranges       |               |               |               |
//     headers      h    h     h      h    h    h     h     h    h      h
//     shortcuts         [------------)[--------------)  [-- wrong guess --)
//     the walk     .    >------------>>------------> .     .    .      .
//
// An item's shortcuts, in the order of their addresses, are its route. There are few routes, and route r
// belongs to the longest, to a factor of two, of the large items whose index leaves the remainder r. If there
// is none the route is vacant, and its `item` is NONE.
//
// An item is walked twice, to count its blocks and then to describe them. So even a vacant route is of use.
// It becomes a *trail*: the first walk fills it with the runs of blocks that it passes, for the second.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_SHORTCUTS_H
#define ZLANE_ZSTD_KERNELS_COMMON_SHORTCUTS_H

#include "zstd/kernels/common/stage.h"

// The second walk takes a step for each run, and another lane one for each block in a run. This many runs
// balance the two for an item of some hundred blocks.
const uint TRAIL_RUNS = 16;

const Address BEYOND_ALL = Address(~u64(0));

FN Shortcuts shortcuts_after(SettingsPointer settings) {
    return Shortcuts(Address(settings) + SETTINGS_BYTES);
}

// The shortcuts that lie ahead of a walk.
struct Route {
    Shortcuts shortcuts;
    Address start;  // Where the next one starts.
    uint next;
};

FN Route open_route(SettingsPointer settings, uint routes, uint item, u64 item_size) {
    Route route = {shortcuts_after(settings), BEYOND_ALL, 0};
    if (routes == 0 || item_size < MIN_SHORTCUT_INPUT) return route;
    route.next = item % routes * ROUTE_SHORTCUTS;
    if (route.shortcuts.at[route.next].item == item) route.start = route.shortcuts.at[route.next].start;
    return route;
}

// Drops the shortcuts that the walk has passed, and returns where the next one starts. A range with no guess
// has one that starts at NULL_ADDRESS, which is dropped too. A route's unused ones start at BEYOND_ALL.
FN Address next_start(INOUT(Route) route, Walk walk) {
    while (route.start < walk.at) {
        ++route.next;
        route.start = BEYOND_ALL;
        if (route.next % ROUTE_SHORTCUTS != 0) route.start = route.shortcuts.at[route.next].start;
    }
    return route.start;
}

// If a shortcut starts at the walk's next header, steps over its blocks and returns their number. Else 0.
FN uint take_shortcut(INOUT(Route) route, INOUT(Walk) walk) {
    if (next_start(route, walk) != walk.at || walk.block.last) return 0;
    Shortcut shortcut = route.shortcuts.at[route.next];
    // The guess was made without the frame's header. If that forbids a block, the walk must find which.
    if (shortcut.largest > block_maximum(walk.frame.window)) return 0;
    walk.at = shortcut.end;
    return shortcut.blocks;
}

// Where a first walk notes its runs.
struct Trail {
    uint next;
    uint end;
    u64 run_bytes;  // A run stops after this much input, which makes about TRAIL_RUNS of them.
};

// Item r gets route r as its trail, if that is vacant and no other item could be looking at it. The first
// item needs none, as it is walked only once. An item without a trail gets one that has no room.
FN Trail open_trail(SettingsPointer settings, uint routes, uint items, uint item, u64 item_size) {
    Trail trail = {0, 0, item_size};
    if (item == 0 || items > routes || item_size < MIN_SHORTCUT_INPUT) return trail;
    if (shortcuts_after(settings).at[item * ROUTE_SHORTCUTS].item != NONE) return trail;
    trail.next = item * ROUTE_SHORTCUTS;
    trail.end = trail.next + ROUTE_SHORTCUTS;
    trail.run_bytes = item_size / TRAIL_RUNS;
    return trail;
}

#endif
