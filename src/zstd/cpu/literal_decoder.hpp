// A block's literals, on the CPU.
#pragma once

#include "zstd/cpu/block_task.hpp"
#include "zstd/cpu/script.hpp"

namespace zlane::zstd {

class LiteralDecoder {
public:
    /// Sets the script's literals. False if they are corrupt.
    bool decode(const BlockTask& task, Script& script);

private:
    void build_table(Address description);

    dialect::TableSource
        built_{};        ///< A table serves block after block, and a dictionary's frame after frame.
    dialect::uint log_;  ///< 0 if the description was corrupt.
    std::array<dialect::u16, 1 << dialect::MAX_CODE_BITS> cells_;
};

}  // namespace zlane::zstd
