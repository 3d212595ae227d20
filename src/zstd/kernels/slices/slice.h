// Decoding a batch in slices: what one slice leaves for the next. The host includes this too.
//
// A slice is the longest run of blocks that fits its scratch, from where the last slice stopped. To the
// ordinary stages it is a small batch, in which only the two ends are special:
//
//     items    |--------- 0 ---------|--- 1 ---|--------- 2 ---------|
//     frames   |--- a ---|---- b ----|--- c ---|--- d ---|---- e ----|
//     slice                   [==============================)
//                             resumed                        open
//
// What the slice has of b and of e are frames of their own to those stages. The resumed one starts from a
// preset, as if the content before it were its dictionary, and the open one leaves such a preset behind.
#ifndef ZLANE_ZSTD_KERNELS_SLICES_SLICE_H
#define ZLANE_ZSTD_KERNELS_SLICES_SLICE_H

#include "zstd/kernels/common/batch.h"

const uint NO_FAULT = NONE / MAX_BLOCKS;  // The reason in the key of an item that has not failed.

// A place between two blocks of a batch. Inside a frame, it has what that frame's header said.
struct SliceBoundary {
    u64 position;  // Of the next header, in the item's input.
    u64 stated_size;
    uint item;
    uint in_frame;
    uint window;
    uint has_size;
    uint has_checksum;
    uint unused;
};

// What has become of the part of an item before some boundary.
struct ItemSoFar {
    u64 size;
    BatchResult verdict;
    uint reason;  // For that verdict: FAILED_FRAMING and so on, or NO_FAULT.
    uint unused;
};

struct SliceProgress {
    SliceBoundary boundary;
    ItemSoFar item;
    u64 frame_size;       // The content of the boundary's frame so far.
    u64 accumulators[4];  // XXH64's, after the whole stripes of that content.
};

// The only memory that lasts from one slice to the next.
struct SliceState {
    Preset preset;  // First, so that the state's address is the preset's.
    SliceProgress progress;
};

// What the host asks of one slice.
struct SliceRequest {
    Address items;  // The caller's. Those in DecodeArgs are the slice's own, in scratch.
    Address results;
    Address state;
    Address demands;  // A zero, then the blocks of `most_items` items, then their pool bytes; scanned as one.
    uint most_items;
    uint rest_status;  // The result of the items that have not ended after this slice. NONE leaves them.
};

// What the kernels of one slice tell each other. It follows the Settings in scratch, where a whole batch has
// its shortcuts.
struct SlicePlan {
    SliceRequest request;
    SliceProgress start;
    SliceProgress stop;
    uint batch_items;
    uint open_frame;  // By its first block; NONE if the slice has no block of a frame that goes on.
};

POINTER64(SliceStatePointer, SliceState);
POINTER64(SlicePlanPointer, SlicePlan);

struct SliceArgs {
    SliceRequest request;
    CountArg item_count;
    Presets presets;
    Address frame_ends;
    SettingsPointer settings;
    WordArray counters;
    u64 pool_bytes;
    uint max_blocks;
    uint is_first;  // 1 for a batch's first slice, before which the state holds nothing of use.
};

#endif
