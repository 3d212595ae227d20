// The Workspace of format/workspace.h, in shared memory.
//
// The includer defines:
//   WORKSPACE_HALFWORDS  the size of all the group's workspaces together
#ifndef ZLANE_ZSTD_KERNELS_COMMON_SHARED_WORKSPACE_H
#define ZLANE_ZSTD_KERNELS_COMMON_SHARED_WORKSPACE_H

BULK_SHARED(u16, workspace, WORKSPACE_HALFWORDS);

struct Workspace {
    uint first;
};

// On WebGPU and Direct3D 12 two halfwords share a word, and storing one takes two atomic operations. These
// two stores need none, and tools/lowering/halfwords.py knows them by name. In the first, no other lane may
// be storing the word's other half. The second stores a whole word, so its index is even.
FN void store_own_halfword(uint index, uint value) { workspace[index] = u16(value); }
FN void store_halfword_pair(uint index, uint low, uint high) {
    workspace[index] = u16(low);
    workspace[index + 1] = u16(high);
}

FN uint halfword(Workspace space, uint index) { return uint(workspace[space.first + index]); }
FN void set_halfword(Workspace space, uint index, uint value) {
    store_own_halfword(space.first + index, value);
}
FN void set_halfword_among_lanes(Workspace space, uint index, uint value) {
    workspace[space.first + index] = u16(value);
}

#endif
