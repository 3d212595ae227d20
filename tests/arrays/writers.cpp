#include "arrays/writers.hpp"

#include <algorithm>

#include "arrays/checksums.hpp"

namespace zlane::test {
namespace {

Data part_of(const Data& bytes, std::size_t start, std::size_t size) {
    return {bytes.data() + start, bytes.data() + std::min(start + size, bytes.size())};
}

Data little_endian_bytes(std::uint64_t value, std::size_t size = 4) {
    Data bytes;
    for (std::size_t i = 0; i < size; ++i) bytes.push_back(std::uint8_t(value >> (8 * i)));
    return bytes;
}

Data big_endian_bytes(std::uint64_t value, std::size_t size = 4) {
    Data bytes = little_endian_bytes(value, size);
    std::ranges::reverse(bytes);
    return bytes;
}

Data blosc_block(const Data& block, const BloscStyle& style) {
    const std::size_t elements = block.size() / style.element_bytes;
    const bool is_plain = style.shuffle == Shuffle::bits && elements % 8 != 0;
    const Data planes = is_plain ? block : shuffled(block, style.shuffle, style.element_bytes);
    const bool splits =
        style.split && block.size() == style.block_bytes && style.element_bytes <= 16 && elements >= 128;
    const std::size_t stream_bytes = splits ? elements : block.size();
    Data streams;
    for (std::size_t start = 0; start < block.size(); start += stream_bytes) {
        const Data stream = part_of(planes, start, stream_bytes);
        const Data frame = compress(stream, {.level = 1, .checksum = false});
        const Data& shorter = frame.size() < stream.size() ? frame : stream;
        streams = std::move(streams) + little_endian_bytes(shorter.size()) + shorter;
    }
    return streams;
}

}  // namespace

static Data shuffled_texture(const Data& content, Shuffle shuffle) {
    const std::vector<std::size_t> fields = std::array<std::vector<std::size_t>, 4>{
        {{2, 2, 4},
         {1, 1, 6, 2, 2, 4},
         {1, 1, 6},
         {1, 1, 6, 1, 1, 6}}}[std::size_t(shuffle) - std::size_t(Shuffle::bc1)];
    const std::size_t block_bytes = fields.size() / 3 * 8;
    const std::size_t end =
        content.size() - content.size() % (block_bytes * (shuffle == Shuffle::bc1 ? 2 : 4));
    Data result = content;
    std::size_t written = 0, start = 0;
    for (const std::size_t bytes : fields) {
        for (std::size_t at = start; at < end; at += block_bytes, written += bytes)
            std::copy_n(&content[at], bytes, &result[written]);
        start += bytes;
    }
    return result;
}

Data shuffled(const Data& content, Shuffle shuffle, std::size_t element_bytes) {
    if (shuffle > Shuffle::bits) return shuffled_texture(content, shuffle);
    Data result = content;
    const std::size_t elements = content.size() / element_bytes / (shuffle == Shuffle::bits ? 8 : 1) *
                                 (shuffle == Shuffle::bits ? 8 : 1);
    if (shuffle == Shuffle::none) return result;
    std::fill_n(result.begin(), elements * element_bytes, 0);
    for (std::size_t element = 0; element < elements; ++element) {
        for (std::size_t byte = 0; byte < element_bytes; ++byte) {
            const std::uint8_t value = content[element * element_bytes + byte];
            if (shuffle == Shuffle::bytes) result[byte * elements + element] = value;
            for (std::size_t bit = 0; shuffle == Shuffle::bits && bit < 8; ++bit) {
                const std::size_t to = (8 * byte + bit) * elements + element;
                result[to / 8] |= std::uint8_t((value >> bit & 1) << to % 8);
            }
        }
    }
    return result;
}

Data blosc_chunk(const Data& content, const BloscStyle& style) {
    const std::size_t blocks = (content.size() + style.block_bytes - 1) / style.block_bytes;
    Data starts;
    Data body;
    for (std::size_t block = blocks; block-- != 0;) {
        starts = little_endian_bytes(16 + 4 * blocks + body.size()) + starts;
        body = std::move(body) +
               blosc_block(part_of(content, block * style.block_bytes, style.block_bytes), style);
    }
    const int flags =
        0x80 | (style.split ? 0 : 0x10) | (style.shuffle == Shuffle::bits ? 4 : int(style.shuffle));
    return Data{2, 1, std::uint8_t(flags), std::uint8_t(style.element_bytes)} +
           little_endian_bytes(content.size()) + little_endian_bytes(style.block_bytes) +
           little_endian_bytes(16 + starts.size() + body.size()) + starts + body;
}

Data bitshuffle_chunk(const Data& content, std::size_t element_bytes, std::size_t block_elements) {
    const std::size_t block_bytes = block_elements * element_bytes;
    const std::size_t in_blocks = content.size() - content.size() % (8 * element_bytes);
    Data chunk = big_endian_bytes(content.size(), 8) + big_endian_bytes(block_bytes);
    for (std::size_t start = 0; start < in_blocks; start += block_bytes) {
        const Data block = part_of(content, start, std::min(block_bytes, in_blocks - start));
        const Data frame =
            compress(shuffled(block, Shuffle::bits, element_bytes), {.level = 1, .checksum = false});
        chunk = std::move(chunk) + big_endian_bytes(frame.size()) + frame;
    }
    return chunk + part_of(content, in_blocks, content.size());
}

Data stored_chunk(Random& random, Data content, const std::vector<Filter>& filters, std::uint32_t skipped) {
    for (std::size_t index = 0; index < filters.size(); ++index) {
        if ((skipped >> index & 1) != 0) continue;
        const auto [kind, element_bytes, block_elements] = filters[index];
        const std::size_t any_block = 8 * (16 + below(random, 200));
        Data next;
        switch (kind) {
            case Filter::Kind::shuffle: next = shuffled(content, Shuffle::bytes, element_bytes); break;
            case Filter::Kind::bitshuffle:
                for (std::size_t step = std::size_t{block_elements} * element_bytes;
                     next.size() < content.size();)
                    next = next + shuffled(part_of(content, next.size(), step), Shuffle::bits, element_bytes);
                break;
            case Filter::Kind::zstd:
                next = compress(content, {.level = 1, .content_size = below(random, 4) != 0});
                break;
            case Filter::Kind::blosc:
                next = blosc_chunk(content,
                                   {Shuffle(below(random, 3)), element_bytes,
                                    std::min((any_block + below(random, 2)) * element_bytes, content.size()),
                                    below(random, 2) == 0});
                break;
            case Filter::Kind::bitshuffle_zstd:
                next = bitshuffle_chunk(content, element_bytes, any_block);
                break;
            case Filter::Kind::crc32c: next = content + little_endian_bytes(arrays::crc32c(content)); break;
            case Filter::Kind::fletcher32:
                next = content + little_endian_bytes(arrays::fletcher32(content));
                break;
        }
        content = std::move(next);
    }
    return content;
}

std::vector<Filter> random_filters(Random& random, std::uint32_t element_bytes) {
    using Kind = Filter::Kind;
    std::vector<Filter> filters;
    if (below(random, 3) == 0) filters.push_back({Kind::shuffle, std::uint32_t(1 + below(random, 9))});
    if (below(random, 5) == 0)
        filters.push_back({Kind::bitshuffle, element_bytes, std::uint32_t(8 + 8 * below(random, 40))});
    if (below(random, 8) != 0)
        filters.push_back({Kind(std::size_t(Kind::zstd) + below(random, 3)), element_bytes});
    if (below(random, 4) == 0) filters.push_back({below(random, 2) == 0 ? Kind::crc32c : Kind::fletcher32});
    return filters;
}

}  // namespace zlane::test
