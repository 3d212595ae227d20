// A block, with all that its entropy stages need to know of the blocks before it.
#pragma once

#include "zstd/presets.hpp"

namespace zlane::zstd {

struct BlockTask {
    dialect::Walk walk;  ///< As it found the block.
    bool sound;          ///< It is compressed, and its section headers are valid. Only then is the rest set.
    dialect::Sections sections;
    TableSources tables;
};

}  // namespace zlane::zstd
