// Shortcuts through the block headers of a long item. Those are a linked list, since each tells where the
// next is, and one lane would take a trip to memory for every block.
//
// find_shortcuts cuts the item into parts, guesses the first header in each, and follows the list from there
// to the next part, in all parts at once. A guess is never trusted: the item's own walk takes a shortcut only
// on arriving exactly at its start, and then it would have read the same headers. A wrong guess costs the
// time to walk that part.
//
//     parts        |               |               |               |
//     headers      h    h     h      h    h    h     h     h    h      h
//     shortcuts                      [---------------)  [-- wrong guess --)
//     the walk     .    .     .      >-------------> .     .    .      .
//
// An item's shortcuts, in the order of their addresses, are its route. There are few routes, and route r
// belongs to the longest of the items whose index leaves the remainder r.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_SHORTCUTS_H
#define ZLANE_ZSTD_KERNELS_COMMON_SHORTCUTS_H

#include "zstd/kernels/common/stage.h"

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
    if (routes == 0 || item_size < MIN_SHORTCUT_ITEM) return route;
    route.next = item % routes * ROUTE_SHORTCUTS;
    if (route.shortcuts.at[route.next].item == item) route.start = route.shortcuts.at[route.next].start;
    return route;
}

// If `route.next` starts at the walk's next header, steps over its blocks and returns their number. Else 0.
FN uint take_shortcut(INOUT(Route) route, INOUT(Walk) walk) {
    while (route.start < walk.at) {
        ++route.next;
        route.start = BEYOND_ALL;
        if (route.next % ROUTE_SHORTCUTS != 0) route.start = route.shortcuts.at[route.next].start;
    }
    if (route.start != walk.at || walk.block.last) return 0;
    Shortcut shortcut = route.shortcuts.at[route.next];
    // The guess was made without the frame's header. If that forbids a block, the walk must find which.
    if (shortcut.largest > block_maximum(walk.frame.window)) return 0;
    walk.at = shortcut.end;
    return shortcut.blocks;
}

#endif
