// The format's table descriptions on the host, with a workspace in plain memory.
#pragma once

#include <array>

#include "zstd/layout.hpp"

namespace zlane::dialect {

struct Workspace {
    u16* cells;
};

FN uint cell(Workspace space, uint index) { return space.cells[index]; }
FN void set_cell(Workspace space, uint index, uint value) { space.cells[index] = u16(value); }

#include "zstd/format/huffman_tree.h"
#include "zstd/format/length_codes.h"
#include "zstd/format/repeat_offsets.h"
#include "zstd/format/sequence_tables.h"

}  // namespace zlane::dialect
