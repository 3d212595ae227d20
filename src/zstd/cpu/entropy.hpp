// The format's table descriptions on the host, with a workspace in plain memory.
#pragma once

#include <array>

#include "zstd/layout.hpp"

namespace zlane::dialect {

struct Workspace {
    u16* halfwords;
};

FN uint halfword(Workspace space, uint index) { return space.halfwords[index]; }
FN void set_halfword(Workspace space, uint index, uint value) { space.halfwords[index] = u16(value); }

struct SymbolList {
    std::uint8_t* symbols;
};

FN void clear_symbols(UNUSED SymbolList list) {}
FN void put_symbol(SymbolList list, uint place, uint symbol) { list.symbols[place] = std::uint8_t(symbol); }
FN uint listed_symbol(SymbolList list, uint place) { return list.symbols[place]; }

#include "zstd/format/huffman_tree.h"
#include "zstd/format/length_codes.h"
#include "zstd/format/repeat_offsets.h"
#include "zstd/format/sequence_tables.h"

}  // namespace zlane::dialect
