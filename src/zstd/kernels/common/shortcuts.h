// Shortcuts through the block headers of a long item, which are a linked list.
//
// find_shortcuts cuts the item into parts, guesses the first header in each, and follows the list from there
// to the next part. A guess is never trusted: the item's own walk takes a shortcut only on arriving at its
// entry, and then it would have read the same headers. A wrong guess costs the time to walk that part.
//
// Row r holds the shortcuts of one item whose index leaves the remainder r, in the order of their addresses.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_SHORTCUTS_H
#define ZLANE_ZSTD_KERNELS_COMMON_SHORTCUTS_H

#include "zstd/kernels/common/stage.h"

const Address NO_ENTRY = Address(~u64(0));

FN Shortcuts shortcuts_after(SettingsPointer settings) {
    return Shortcuts(Address(settings) + SETTINGS_BYTES);
}

// The shortcuts that lie ahead of a walk.
struct Route {
    Shortcuts shortcuts;
    Address entry;  // Of the next one.
    uint next;
};

FN Route open_route(SettingsPointer settings, uint rows, uint item, u64 item_size) {
    Route route = {shortcuts_after(settings), NO_ENTRY, 0};
    if (rows == 0 || item_size < MIN_SHORTCUT_ITEM) return route;
    route.next = item % rows * ROW_SHORTCUTS;
    if (route.shortcuts.at[route.next].item == item) route.entry = route.shortcuts.at[route.next].entry;
    return route;
}

// If `route.next` starts at the walk's next header, steps over its blocks and returns their number. Else 0.
FN uint take_shortcut(INOUT(Route) route, INOUT(Walk) walk) {
    while (route.entry < walk.at) {
        ++route.next;
        route.entry = NO_ENTRY;
        if (route.next % ROW_SHORTCUTS != 0) route.entry = route.shortcuts.at[route.next].entry;
    }
    if (route.entry != walk.at || walk.block.last) return 0;
    Shortcut shortcut = route.shortcuts.at[route.next];
    if (shortcut.largest > block_maximum(walk.frame.window)) return 0;
    walk.at = shortcut.exit;
    return shortcut.blocks;
}

#endif
