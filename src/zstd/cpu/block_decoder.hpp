// Decoding the blocks of a frame one after another, on one thread.
#pragma once

#include <array>

#include "zstd/cpu/entropy.hpp"

namespace zlane::zstd {

/// Lives in the caller's scratch, uninitialised until start_frame().
class BlockDecoder {
public:
    void start_frame(dialect::uint window);

    /// Decodes a compressed block's literals and sequences. False if it is corrupt.
    bool decode(const dialect::BlockHeader& block);

    [[nodiscard]] dialect::uint decoded_size() const { return decoded_size_; }

    /// Writes the block that was last decoded, after `history` bytes of its frame. False on a bad offset.
    [[nodiscard]] bool execute(std::uint8_t* target, std::uint64_t history) const;

private:
    /// Copies move this much at a time, and may overshoot by as much where there is room.
    static constexpr dialect::uint stride = 16;

    bool decode_literals(dialect::u64 content);
    bool decode_huffman_streams(dialect::u64 content);
    bool build_sequence_tables(const dialect::BlockHeader& block);
    bool decode_sequences(const dialect::BlockHeader& block);

    // What a frame carries from block to block.
    dialect::uint window_;
    dialect::uint huffman_log_;  ///< 0 while there is no table.
    bool has_sequence_tables_;
    dialect::SequenceTables tables_;
    dialect::RepeatOffsets repeats_;
    std::array<dialect::u16, dialect::HUFFMAN_CELLS> huffman_cells_;
    std::array<dialect::u16, dialect::SEQUENCE_CELLS> sequence_cells_;

    // The last block.
    dialect::Sections sections_;
    dialect::uint decoded_size_;
    std::array<std::uint8_t, dialect::MAX_BLOCK_SIZE + stride> literals_;
    std::array<dialect::Sequence, dialect::MAX_BLOCK_SIZE / dialect::MIN_MATCH> sequences_;
};

}  // namespace zlane::zstd
