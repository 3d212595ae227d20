// Decoding the blocks of a frame one after another, on one thread.
#pragma once

#include <array>

#include "zstd/cpu/entropy.hpp"
#include "zstd/presets.hpp"

namespace zlane::zstd {

/// Lives in the caller's scratch, mostly uninitialised until start_frame().
class BlockDecoder {
public:
    void start_frame(dialect::uint window, Address preset);

    /// Decodes a compressed block's literals and sequences. False if it is corrupt.
    bool decode(const dialect::BlockHeader& block);

    [[nodiscard]] dialect::uint decoded_size() const { return decoded_size_; }
    [[nodiscard]] dialect::RepeatOffsets repeats() const { return repeats_; }

    /// Writes the block that was last decoded, after `position` bytes of its frame. False on a bad offset.
    [[nodiscard]] bool execute(std::uint8_t* target, std::uint64_t position) const;

private:
    /// Copies move this much at a time, and may overshoot by as much where there is room.
    static constexpr dialect::uint stride = 16;

    bool decode_literals(dialect::u64 content);
    bool decode_huffman_streams(dialect::u64 content);
    bool is_stale(dialect::uint table);
    void build_sequence_tables();
    bool decode_sequences(const dialect::BlockHeader& block);

    // What a frame carries from block to block.
    dialect::uint window_;
    dialect::History history_;
    dialect::RepeatOffsets repeats_;
    TableSources sources_;

    // The tables that are built. A dictionary's serve frame after frame.
    TableSources built_{};
    dialect::uint huffman_log_;  ///< 0 if the description was corrupt.
    dialect::SequenceTables tables_;
    std::array<dialect::u16, dialect::HUFFMAN_CELLS> huffman_cells_;
    std::array<dialect::u16, dialect::SEQUENCE_CELLS> sequence_cells_;

    // The last block.
    dialect::Sections sections_;
    dialect::uint decoded_size_;
    std::array<std::uint8_t, dialect::MAX_BLOCK_SIZE + stride> literals_;
    std::array<dialect::Sequence, dialect::MAX_BLOCK_SIZE / dialect::MIN_MATCH> sequences_;
};

}  // namespace zlane::zstd
