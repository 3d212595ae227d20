// A block's sequences, on the CPU: into a script, or straight into the output.
#pragma once

#include <optional>

#include "zstd/cpu/block_task.hpp"
#include "zstd/cpu/script.hpp"
#include "zstd/cpu/sequence_stream.hpp"

namespace zlane::zstd {

/// What a block may write.
struct Room {
    dialect::uint bytes;
    bool is_promised;  ///< The item's content covers all of it, or else the item fails.
};

/// What a block does to its frame.
struct BlockEffect {
    dialect::uint size;
    dialect::RepeatOffsets repeats;
};

class SequenceDecoder {
public:
    /// Sets the script's sequences, size and repeat offsets, from those that it has. False if they are
    /// corrupt.
    bool decode(const BlockTask& task, Script& script);

    /// Executes each sequence as it is read, so that the copies fill the waits for the tables. The block has
    /// one at least. It gives up at the first fault of any kind, which need not be the one to report.
    std::optional<BlockEffect> write(const BlockTask& task, Literals literals, const Placement& place,
                                     Room room);

private:
    /// Builds the block's tables, and opens its stream.
    BitReader prepare(const BlockTask& task);

    std::array<dialect::TableSource, dialect::SEQUENCE_TABLES> built_{};
    SequenceTableSet tables_;
};

}  // namespace zlane::zstd
