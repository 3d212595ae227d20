// The Huffman decoding table (RFC 8878, 4.2.1), built as suits a core: in one pass over the weights, and
// with wide stores. It accepts just the trees that read_huffman_tree() does.
#pragma once

#include "zstd/cpu/entropy.hpp"

namespace zlane::zstd {

/// For each value of the next `log` bits, the code that they start with.
struct FlatHuffmanTable {
    /// Entries are stored this many at a time, which may pass the end.
    static constexpr dialect::uint fill_step = 16;
    using Column = std::array<std::uint8_t, (1 << dialect::MAX_CODE_BITS) + fill_step>;

    Column lengths;
    Column symbols;
    dialect::uint log;  ///< 0 if the description was corrupt.
};

/// From a description that read_sections() has found to lie inside its block.
void build_huffman_table(FlatHuffmanTable& table, Address description);

}  // namespace zlane::zstd
