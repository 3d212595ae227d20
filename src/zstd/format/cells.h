// Tables are built in a Workspace of 16-bit cells: shared memory in a kernel, an array on the CPU.
// The includer defines that type, with `uint cell(Workspace, uint index)` and
// `set_cell(Workspace, uint index, uint value)`.
//
// A load cannot pass a store to the same workspace, so a loop that goes cell by cell waits for each load in
// turn. These functions take four at a time.
#ifndef ZLANE_ZSTD_FORMAT_CELLS_H
#define ZLANE_ZSTD_FORMAT_CELLS_H

FN uvec4 four_cells(Workspace space, uint first) {
    uvec4 values = {cell(space, first), cell(space, first + 1), cell(space, first + 2),
                    cell(space, first + 3)};
    return values;
}

FN void set_four_cells(Workspace space, uint first, uvec4 values) {
    set_cell(space, first, values.x);
    set_cell(space, first + 1, values.y);
    set_cell(space, first + 2, values.z);
    set_cell(space, first + 3, values.w);
}

// Returns what the cell held.
FN uint add_to_cell(Workspace space, uint index, uint amount) {
    uint held = cell(space, index);
    set_cell(space, index, held + amount);
    return held;
}

// The same for four cells after `first`, in order. They need not differ.
FN uvec4 add_to_four_cells(Workspace space, uint first, uvec4 at, uint amount) {
    uvec4 held = {cell(space, first + at.x), cell(space, first + at.y), cell(space, first + at.z),
                  cell(space, first + at.w)};
    if (at.y == at.x) held.y = held.x + amount;
    if (at.z == at.x) held.z = held.x + amount;
    if (at.z == at.y) held.z = held.y + amount;
    if (at.w == at.x) held.w = held.x + amount;
    if (at.w == at.y) held.w = held.y + amount;
    if (at.w == at.z) held.w = held.z + amount;
    set_cell(space, first + at.x, held.x + amount);
    set_cell(space, first + at.y, held.y + amount);
    set_cell(space, first + at.z, held.z + amount);
    set_cell(space, first + at.w, held.w + amount);
    return held;
}

#endif
