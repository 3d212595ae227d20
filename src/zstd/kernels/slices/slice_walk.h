// Walking an item from a boundary, for as long as its blocks fit a slice.
#ifndef ZLANE_ZSTD_KERNELS_SLICES_SLICE_WALK_H
#define ZLANE_ZSTD_KERNELS_SLICES_SLICE_WALK_H

#include "zstd/kernels/common/stage.h"
#include "zstd/kernels/slices/slice.h"

FN SlicePlanPointer plan_after(SettingsPointer settings) {
    return SlicePlanPointer(Address(settings) + SETTINGS_BYTES);
}

FN SliceBoundary start_of_item(uint item) {
    SliceBoundary boundary = {0, 0, item, 0, 0, 0, 0, 0};
    return boundary;
}

FN ItemSoFar nothing_so_far() {
    ItemSoFar item = {0, {STATUS_OK, 0, 0, 0}, NO_FAULT, 0};
    return item;
}

// Where the slice's `item` starts. Only the first can have begun earlier.
FN SliceBoundary start_in_slice(SliceBoundary slice_start, uint item) {
    if (item == 0) return slice_start;
    return start_of_item(slice_start.item + item);
}

// How many items the slice might reach.
FN uint candidates_of(SliceRequest request, SliceBoundary slice_start, uint batch_items) {
    return min(batch_items - min(slice_start.item, batch_items), request.most_items);
}

// A walk as it was at the boundary.
FN Walk resume_walk(BatchItem ranges, SliceBoundary boundary) {
    u64 passed = min(boundary.position, ranges.source_size);
    Walk walk = start_walk(ranges.source + passed, ranges.source_size - passed);
    if (is_listed(ranges.source, ranges.source_size, false) &&
        is_listed(ranges.target, ranges.target_capacity, true)) {
        walk.block.last = boundary.in_frame == 0;
        walk.frame.content_size = boundary.stated_size;
        walk.frame.window = boundary.window;
        walk.frame.has_content_size = boundary.has_size != 0;
        walk.frame.has_checksum = boundary.has_checksum != 0;
    } else {
        walk.end = walk.at;
        walk.status = STATUS_NOT_LISTED;
    }
    return walk;
}

struct SliceRoom {
    u64 pool_bytes;
    uint blocks;
};

const uint BLOCK_TAKEN = 0;
const uint ITEM_ENDED = 1;  // Or its headers are damaged, as the walk's status says.
const uint SLICE_FULL = 2;

// Steps over the next block if it fits, and takes its need from the room. It looks at the next header even
// when there is no room, so that an item ends in the slice that has its last block.
FN uint take_block(INOUT(Walk) walk, Presets presets, INOUT(SliceRoom) room) {
    Walk next = walk;
    if (!next_block(next, presets)) {
        walk = next;
        return ITEM_ENDED;
    }
    if (room.blocks == 0) return SLICE_FULL;
    uint need = 0;
    if (next.block.type == BLOCK_COMPRESSED) {
        Sections sections = plain_sections(0, 0);
        uint limit = block_maximum(next.frame.window);
        if (read_section_sizes(next.block.content, next.block.size, limit, sections))
            need = pool_need(sections);
    }
    if (need > room.pool_bytes) return SLICE_FULL;
    room.pool_bytes -= need;
    --room.blocks;
    walk = next;
    return BLOCK_TAKEN;
}

#endif
