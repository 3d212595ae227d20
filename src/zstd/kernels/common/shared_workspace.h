// The Workspace of format/cells.h in shared memory. The includer sets WORKSPACE_CELLS, for the whole group.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_SHARED_WORKSPACE_H
#define ZLANE_ZSTD_KERNELS_COMMON_SHARED_WORKSPACE_H

BULK_SHARED(u16, workspace_cells, WORKSPACE_CELLS);

struct Workspace {
    uint first;
};

FN uint cell(Workspace space, uint index) { return uint(workspace_cells[space.first + index]); }
FN void set_cell(Workspace space, uint index, uint value) {
    workspace_cells[space.first + index] = u16(value);
}

#endif
