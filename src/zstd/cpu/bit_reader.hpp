// A stream that is read backwards (RFC 8878, 4.1), by whole words to its very start.
//
// It may load the eight bytes before the stream. Every stream has that many before it: in an item they are
// the headers of its frame and block, and in a preset the other descriptions.
#pragma once

#include <cstring>

#include "zstd/layout.hpp"

namespace zlane::zstd {

inline std::uint64_t load64_unaligned(Address address) {
    std::uint64_t value = 0;
    std::memcpy(&value, &dialect::object_at<const char>(address), sizeof value);
    return value;
}

/// Removes the lowest `count` bits from `fields`, and returns them.
inline std::uint64_t take_field(std::uint64_t& fields, std::uint8_t count) {
    const std::uint64_t field = fields & ((std::uint64_t(1) << count) - 1);
    fields >>= count;
    return field;
}

class BitReader {
public:
    /// What a peek is sure to give: 64 bits, less those of its top byte that were read already.
    static constexpr dialect::uint peeked_bits = 64 - 7;

    BitReader(Address address, dialect::uint size)
        : origin_(address - 8), position_(dialect::backward_stream_bits(address, size) + 7) {}

    /// Negative if the stream has no marker, or more was skipped than it held.
    [[nodiscard]] std::int64_t left() const { return position_ - 7; }

    /// Whether any of them is too far beyond its start to be read. One that was just opened is not.
    template <class... Readers>
    static bool is_spent(const Readers&... readers) {
        return (readers.position_ | ...) < 0;
    }

    /// `peeked_bits` at least, from the top down. Those beyond the stream's start have any value.
    [[nodiscard]] std::uint64_t peek() const { return word() << (~position_ & 7); }

    void skip(std::uint64_t count) { position_ -= std::int64_t(count); }

    /// Reads up to `peeked_bits`, for take_field() to split. The last bit read is the lowest, and the bits
    /// above the `count` may have any value.
    std::uint64_t take(std::uint64_t count) {
        const std::uint64_t unread = peeked_bits + std::uint64_t(position_ & 7);
        const std::uint64_t fields = word() >> ((unread - count) & 63);
        skip(count);
        return fields;
    }

private:
    [[nodiscard]] std::uint64_t word() const {
        return load64_unaligned(origin_ + std::uint64_t(position_) / 8);
    }

    Address origin_;
    std::int64_t position_;  ///< Of the next bit, counted from the last byte of the word at `origin_`.
};

}  // namespace zlane::zstd
