// Reading a block's sequences from their bitstream (RFC 8878, 3.1.1.3.2.1.2), one at a time.
#pragma once

#include "zstd/cpu/attributes.hpp"
#include "zstd/cpu/fse_table.hpp"

namespace zlane::zstd {

using SequenceTableSet = std::array<WideFseTable, dialect::SEQUENCE_TABLES>;

/// All of it is inline, so that a loop keeps it in registers.
class SequenceStream {
public:
    SequenceStream(const SequenceTableSet& tables, BitReader bits, dialect::RepeatOffsets repeats)
        : bits_(bits), repeats_(repeats) {
        const auto& [literal, offset, match] = tables;
        std::uint64_t fields = bits_.take(std::uint64_t(literal.log) + offset.log + match.log);
        match_ = &match.entries[take_field(fields, match.log)];
        offset_ = &offset.entries[take_field(fields, offset.log)];
        literal_ = &literal.entries[take_field(fields, literal.log)];
    }

    /// False if the stream has run out.
    [[nodiscard]] ZLANE_ALWAYS_INLINE bool next(dialect::Sequence& sequence) {
        if (BitReader::is_spent(bits_)) [[unlikely]]
            return false;
        const FseEntry& literal = *literal_;
        const FseEntry& match = *match_;
        const FseEntry& offset = *offset_;
        // Lengths that have extra bits are mostly those that take a loop to copy, so this branch adds few
        // wrong guesses. Without them, one take() holds the most that a sequence can take.
        std::uint64_t fields = 0;
        if ((literal.extra_bits | match.extra_bits) == 0) [[likely]] {
            fields = step(offset.extra_bits);
            sequence.literal_length = literal.baseline;
            sequence.match_length = match.baseline;
        } else {
            fields = bits_.take(std::uint64_t(offset.extra_bits) + match.extra_bits);
            if (BitReader::is_spent(bits_)) [[unlikely]]
                return false;
            sequence.match_length = match.value(fields);
            std::uint64_t late = step(literal.extra_bits);
            sequence.literal_length = literal.value(late);
        }
        const dialect::uint value = offset.value(fields);
        // These codes are neither repeats nor beyond every window, and a code is known before its value.
        if (offset.extra_bits >= 2 && offset.extra_bits < 31) [[likely]] {
            repeats_ = {value - 3, repeats_.first, repeats_.second};
        } else {
            dialect::next_offset(repeats_, value, sequence.literal_length != 0);
        }
        sequence.offset = repeats_.first;
        return true;
    }

    /// Whether the sequences so far used exactly the bits that the stream has. The format has no step after
    /// the last of them.
    [[nodiscard]] bool ended() const { return bits_.left() + state_bits_ == 0; }

    [[nodiscard]] dialect::RepeatOffsets repeats() const { return repeats_; }

private:
    /// Reads `extra_bits`, which it returns, and then steps the three states.
    ZLANE_ALWAYS_INLINE std::uint64_t step(std::uint64_t extra_bits) {
        state_bits_ = std::int64_t(literal_->state_bits) + match_->state_bits + offset_->state_bits;
        std::uint64_t fields = bits_.take(extra_bits + std::uint64_t(state_bits_));
        offset_ = offset_->next(fields);
        match_ = match_->next(fields);
        literal_ = literal_->next(fields);
        return fields;
    }

    BitReader bits_;
    const FseEntry* literal_;
    const FseEntry* match_;
    const FseEntry* offset_;
    std::int64_t state_bits_ = 0;  ///< What the last step took.
    dialect::RepeatOffsets repeats_;
};

}  // namespace zlane::zstd
