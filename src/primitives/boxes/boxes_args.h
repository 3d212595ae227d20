// What copy_boxes takes, and how a box is cut into rows. The host includes this too.
#ifndef ZLANE_PRIMITIVES_BOXES_BOXES_ARGS_H
#define ZLANE_PRIMITIVES_BOXES_BOXES_ARGS_H

#include "primitives/common/count.h"

const uint BOX_THREADS = 256;

struct BoxArgs {
    CountArg count;
    Address boxes;  // An array of zlane::Box: a source and a target, in 16 bytes.
    Address axes;   // `dimensions` of zlane::BoxAxis for each box, in 24 bytes each.
    Address fill;   // The element for boxes with no source, or NULL_ADDRESS for zeros.
    uint dimensions;
    uint element_bytes;
    uint swap_bytes;
    uint shares_per_box;  // See primitives/common/shares.hpp.
};

// zlane::BoxAxis. A negative stride wraps around, and adds up to the right address all the same.
struct Axis {
    uint count;
    u64 source_stride;
    u64 target_stride;
};

FN Axis load_axis(Address axes, uint index) {
    Address address = axes + 24 * index;
    Axis axis = {load32(address), load64(address + 8), load64(address + 16)};
    return axis;
}

// A box as rows of bytes. The last axes make up a row for as long as both sides are contiguous along them, so
// a row may be anything from one element to the whole box. The *outer* axes, before those, count the rows.
//
// For example, 2 x 3 x 4 halfwords with strides of 100, 8 and 2 on both sides are 2 rows of 24 bytes.
struct Rows {
    Address source;  // Where the first row starts, or NULL_ADDRESS for the fill value.
    Address target;
    Address axes;
    uint outer_axes;
    uint count;
    uint bytes;      // In each row.
    uint alignment;  // The highest power of two up to 16 that divides `bytes` and every row's addresses.
};

FN Rows rows_of(BoxArgs batch, uint box) {
    Address ends = batch.boxes + 16 * u64(box);
    Rows rows = {Address(load64(ends)),
                 Address(load64(ends + 8)),
                 batch.axes + u64(box) * (24 * batch.dimensions),
                 batch.dimensions,
                 1u,
                 batch.element_bytes,
                 0u};
    bool fills = rows.source == NULL_ADDRESS;
    for (; rows.outer_axes != 0; --rows.outer_axes) {
        Axis axis = load_axis(rows.axes, rows.outer_axes - 1);
        bool contiguous = axis.target_stride == rows.bytes && (fills || axis.source_stride == rows.bytes);
        if (axis.count != 1 && !contiguous) break;
        rows.bytes *= axis.count;
    }

    // The alignment is the lowest bit that is set in any of the sizes, addresses and strides.
    uint multiples = 16 | rows.bytes | uint(rows.source) | uint(rows.target);
    if (fills && batch.fill != NULL_ADDRESS) multiples |= uint(batch.fill) | batch.element_bytes;
    for (uint index = 0; index < rows.outer_axes; ++index) {
        Axis axis = load_axis(rows.axes, index);
        rows.count *= axis.count;
        if (axis.count != 1) multiples |= uint(axis.target_stride) | (fills ? 0 : uint(axis.source_stride));
    }
    rows.alignment = multiples & (0 - multiples);
    return rows;
}

struct RowStart {
    Address source;
    Address target;
};

// A row's number is its position along each outer axis, as digits, of which the last axis has the lowest.
FN RowStart start_of(Rows rows, uint row) {
    RowStart start = {rows.source, rows.target};
    for (uint index = rows.outer_axes; index != 0; --index) {
        Axis axis = load_axis(rows.axes, index - 1);
        uint position = row % axis.count;
        row /= axis.count;
        start.source += position * axis.source_stride;
        start.target += position * axis.target_stride;
    }
    return start;
}

#endif
