// Huffman and FSE tables are built in a workspace of halfwords: a kernel's shared memory, or a host's array.
//
// A compiler cannot move a load ahead of a store to the same workspace, since they might overlap. So a loop
// that loads, stores and loads again waits for each load in turn. These functions issue four loads together.
//
// The includer defines:
//   Workspace                                             a handle to the halfwords, passed by value
//   uint halfword(Workspace, uint index)                  loads one
//   void set_halfword(Workspace, uint index, uint value)  stores the low 16 bits of `value`. No other lane
//                                                         may be storing to the same aligned pair.
#ifndef ZLANE_ZSTD_FORMAT_WORKSPACE_H
#define ZLANE_ZSTD_FORMAT_WORKSPACE_H

FN uvec4 four_halfwords(Workspace space, uint first) {
    uvec4 values = {halfword(space, first), halfword(space, first + 1), halfword(space, first + 2),
                    halfword(space, first + 3)};
    return values;
}

FN void set_four_halfwords(Workspace space, uint first, uvec4 values) {
    set_halfword(space, first, values.x);
    set_halfword(space, first + 1, values.y);
    set_halfword(space, first + 2, values.z);
    set_halfword(space, first + 3, values.w);
}

// Returns what the halfword held.
FN uint add_to_halfword(Workspace space, uint index, uint amount) {
    uint held = halfword(space, index);
    set_halfword(space, index, held + amount);
    return held;
}

// As four calls of add_to_halfword() would, for the indices `first + at.x` to `first + at.w`. Where two of
// those are equal, the later one has loaded too early, and takes the earlier one's sum instead.
FN uvec4 add_to_four_halfwords(Workspace space, uint first, uvec4 at, uint amount) {
    uvec4 held = {halfword(space, first + at.x), halfword(space, first + at.y), halfword(space, first + at.z),
                  halfword(space, first + at.w)};
    if (at.y == at.x) held.y = held.x + amount;
    if (at.z == at.x) held.z = held.x + amount;
    if (at.z == at.y) held.z = held.y + amount;
    if (at.w == at.x) held.w = held.x + amount;
    if (at.w == at.y) held.w = held.y + amount;
    if (at.w == at.z) held.w = held.z + amount;
    set_halfword(space, first + at.x, held.x + amount);
    set_halfword(space, first + at.y, held.y + amount);
    set_halfword(space, first + at.z, held.z + amount);
    set_halfword(space, first + at.w, held.w + amount);
    return held;
}

#endif
