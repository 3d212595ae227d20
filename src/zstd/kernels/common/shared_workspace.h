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

FN uint halfword(Workspace space, uint index) { return uint(workspace[space.first + index]); }
FN void set_halfword(Workspace space, uint index, uint value) { workspace[space.first + index] = u16(value); }

#endif
