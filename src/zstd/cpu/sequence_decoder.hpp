// A block's sequences, on the CPU.
#pragma once

#include "zstd/cpu/block_task.hpp"
#include "zstd/cpu/script.hpp"

namespace zlane::zstd {

class SequenceDecoder {
public:
    /// Sets the script's sequences, size and repeat offsets, from those that it has. False if they are
    /// corrupt.
    bool decode(const BlockTask& task, Script& script);

    /// A kernel packs an entry in 16 bits, to save shared memory. A core is better off with nothing to work
    /// out.
    struct Entry {
        std::uint32_t baseline;
        std::uint16_t next;  ///< The entry that the state's bits count from.
        std::uint8_t extra_bits;
        std::uint8_t state_bits;
    };

private:
    void build_table(dialect::uint table, const dialect::TableSource& source);

    std::array<dialect::TableSource, dialect::SEQUENCE_TABLES> built_{};
    std::array<dialect::FseTable, dialect::SEQUENCE_TABLES> tables_;
    std::array<Entry, dialect::FIRST_SEQUENCE_TABLE + 3 * 512> entries_;  ///< Each where its cell is.
    std::array<dialect::u16, dialect::FIRST_SEQUENCE_TABLE + 3 * 512> cells_;
};

}  // namespace zlane::zstd
