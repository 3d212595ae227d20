#include "support/frames.hpp"

#include <bit>

#include "support/samples.hpp"

namespace zlane::test {
namespace {

Data little_endian(std::size_t value, std::size_t bytes) {
    Data encoded;
    for (; bytes > 0; --bytes, value >>= 8) encoded.push_back(static_cast<std::uint8_t>(value));
    return encoded;
}

/// `bits` are in the order of writing, which is the reverse of reading.
Data backward_stream(std::vector<bool> bits) {
    bits.push_back(true);
    Data stream((bits.size() + 7) / 8);
    for (std::size_t bit = 0; bit < bits.size(); ++bit)
        stream[bit / 8] |= static_cast<std::uint8_t>(bits[bit] << bit % 8);
    return stream;
}

struct Coded {
    std::uint8_t code;
    std::uint32_t extra;
    std::uint32_t extra_bits;
};

Coded by_logarithm(std::uint32_t value, std::uint32_t first_code) {
    const auto log = static_cast<std::uint32_t>(std::bit_width(value) - 1);
    return {static_cast<std::uint8_t>(first_code + log), value - (1U << log), log};
}

/// Only the regular ends of the code tables: lengths that are their own code, and powers of two.
Coded code_length(std::uint32_t value, std::uint32_t direct_end, std::uint32_t regular_start,
                  std::uint32_t first_code) {
    if (value < direct_end) return {static_cast<std::uint8_t>(value), 0, 0};
    if (value < regular_start) throw std::invalid_argument("FrameBuilder cannot code this length");
    return by_logarithm(value, first_code);
}

}  // namespace

FrameBuilder::FrameBuilder(std::uint32_t window_log, std::optional<std::uint64_t> content_size)
    : bytes_(little_endian(0xFD2FB528, 4) + little_endian(content_size ? 0xC0 : 0, 1) +
             little_endian((window_log - 10) << 3, 1) +
             little_endian(content_size.value_or(0), content_size ? 8 : 0)) {}

FrameBuilder& FrameBuilder::block(std::uint32_t type, std::uint32_t size, const Data& content) {
    last_block_ = bytes_.size();
    bytes_ = std::move(bytes_) + little_endian(size << 3 | type << 1, 3) + content;
    return *this;
}

FrameBuilder& FrameBuilder::raw(const Data& bytes) {
    return block(0, static_cast<std::uint32_t>(bytes.size()), bytes);
}
FrameBuilder& FrameBuilder::rle(std::uint8_t byte, std::uint32_t size) { return block(1, size, {byte}); }

FrameBuilder& FrameBuilder::sequences(const Data& literals, const std::vector<HandSequence>& list,
                                      bool repeat_tables) {
    Data codes;
    std::vector<bool> bits;
    for (auto sequence = list.rbegin(); sequence != list.rend(); ++sequence) {
        const Coded literal = code_length(sequence->literal_length, 16, 64, 19);
        const Coded match = code_length(sequence->match_length - 3, 32, 128, 36);
        const Coded offset = by_logarithm(sequence->offset_value, 0);
        const Data own{literal.code, offset.code, match.code};
        if (!codes.empty() && codes != own) throw std::invalid_argument("the sequences' codes differ");
        codes = own;
        for (const Coded& field : {literal, match, offset}) {
            for (std::uint32_t bit = 0; bit < field.extra_bits; ++bit) bits.push_back(field.extra >> bit & 1);
        }
    }
    const Data stream = backward_stream(bits);

    const std::size_t count = list.size();
    const Data counted = count < 0x7F00 ? little_endian(128 + (count >> 8), 1) + little_endian(count, 1)
                                        : Data{255} + little_endian(count - 0x7F00, 2);
    const Data tables = repeat_tables ? Data{0xFC} : Data{0x54} + codes;
    const Data content = little_endian(literals.size() << 4 | 0xC, 3) + literals + counted + tables + stream;
    return block(2, static_cast<std::uint32_t>(content.size()), content);
}

FrameBuilder& FrameBuilder::huffman(const Data& literals, bool repeat_table) {
    const Data one_weight_of_one{128, 0x10};
    const Data coded =
        (repeat_table ? Data() : one_weight_of_one) + backward_stream({literals.rbegin(), literals.rend()});
    const Data content =
        little_endian(coded.size() << 14 | literals.size() << 4 | (repeat_table ? 3 : 2), 3) + coded +
        Data{0};
    return block(2, static_cast<std::uint32_t>(content.size()), content);
}

FrameBuilder& FrameBuilder::four_streams(const std::vector<std::uint32_t>& lengths, const Data& literals,
                                         int surplus) {
    // The last symbol's weight is implied.
    Data coded{static_cast<std::uint8_t>(127 + lengths.size() - 1)};
    std::vector<std::uint32_t> codes;
    std::uint32_t padded_code = 0;
    for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol) {
        const std::uint32_t padding = lengths[0] - lengths[symbol];
        codes.push_back(padded_code >> padding);
        padded_code += 1U << padding;
        if (symbol + 1 == lengths.size()) break;
        if (symbol % 2 == 0) coded.push_back(0);
        coded.back() |= static_cast<std::uint8_t>((padding + 1) << (symbol % 2 == 0 ? 4 : 0));
    }

    const std::size_t stated = literals.size() + static_cast<std::size_t>(surplus);
    const std::size_t quarter = (stated + 3) / 4;
    Data streams;
    for (std::size_t index = 0; index < 4; ++index) {
        std::vector<bool> bits;
        for (std::size_t i = index == 3 ? literals.size() : (index + 1) * quarter; i-- > index * quarter;) {
            for (std::uint32_t bit = 0; bit < lengths[literals[i]]; ++bit)
                bits.push_back(codes[literals[i]] >> bit & 1);
        }
        const Data stream = backward_stream(bits);
        if (index < 3) coded = std::move(coded) + little_endian(stream.size(), 2);
        streams = std::move(streams) + stream;
    }
    coded = std::move(coded) + streams;
    const Data content = little_endian(coded.size() << 22 | stated << 4 | 0xE, 5) + coded + Data{0};
    return block(2, static_cast<std::uint32_t>(content.size()), content);
}

Data FrameBuilder::finish() const {
    Data frame = bytes_;
    frame[last_block_] |= 1;
    return frame;
}

Data skippable_frame(const Data& content, std::uint8_t variant) {
    return little_endian(0x184D2A50U + variant, 4) + little_endian(content.size(), 4) + content;
}

}  // namespace zlane::test
