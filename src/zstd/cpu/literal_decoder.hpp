// A block's literals, on the CPU.
#pragma once

#include "zstd/cpu/block_task.hpp"
#include "zstd/cpu/huffman_table.hpp"
#include "zstd/cpu/script.hpp"

namespace zlane::zstd {

class LiteralDecoder {
public:
    /// Sets the script's literals. False if they are corrupt.
    bool decode(const BlockTask& task, Script& script);

private:
    /// A table serves block after block, and a dictionary's frame after frame.
    dialect::TableSource built_{};
    FlatHuffmanTable table_;
};

}  // namespace zlane::zstd
