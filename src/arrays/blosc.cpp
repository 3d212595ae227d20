// The Blosc 1 chunk, as c-blosc's README_CHUNK_FORMAT.rst describes it. Numbers are little-endian.
//
//     version, codec's version, flags, element size | content size | block size | chunk size     16 bytes
//     where each block starts, counted from the start of the chunk                               4 bytes each
//     the blocks, in any order, each as one or more streams:  size | Zstandard, or the bytes themselves
//
// Each block is shuffled by itself. A *split* block has a stream for each byte of the element. A stream that
// did not shrink is stored as it is, and only its size says so. Where the description is silent, as on which
// blocks are split, this follows what c-blosc 1.21 does.
#include <algorithm>
#include <array>

#include "arrays/recipe.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::arrays {
namespace {

constexpr std::uint32_t blosc_header_bytes = 16;

struct BloscHeader {
    enum Flag : std::uint8_t {
        byte_shuffled = 1,
        uncompressed = 2,
        bit_shuffled = 4,
        reserved = 8,
        never_split = 16
    };

    explicit BloscHeader(StoredBytes stored)
        : version(stored[0]),
          flags(stored[2]),
          element_bytes(stored[3]),
          content_bytes(little_endian_word(stored, 4)),
          block_bytes(little_endian_word(stored, 8)),
          chunk_bytes(little_endian_word(stored, 12)) {}

    [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
    [[nodiscard]] unsigned codec() const { return flags >> 5; }

    /// Writers from before the flag split by this rule alone. A shorter last block is never split.
    [[nodiscard]] std::uint32_t streams_of(std::uint32_t block) const {
        constexpr std::uint32_t most_streams = 16;
        constexpr std::uint32_t least_stream = 128;
        const bool splits = !has(never_split) && block == block_bytes && element_bytes <= most_streams &&
                            block / element_bytes >= least_stream;
        return splits ? element_bytes : 1;
    }

    /// Blosc 1 does not shuffle the bits of a block at all unless its elements are a multiple of eight.
    [[nodiscard]] Shuffle shuffle_of(std::uint32_t block) const {
        if (has(byte_shuffled) && element_bytes > 1) return Shuffle::bytes;
        return has(bit_shuffled) && block / element_bytes % 8 == 0 ? Shuffle::bits : Shuffle::none;
    }

    std::uint8_t version;
    std::uint8_t flags;
    std::uint32_t element_bytes;
    std::uint32_t content_bytes;
    std::uint32_t block_bytes;
    std::uint32_t chunk_bytes;
};

Status bad_blosc(const std::string& what) { return {Code::corrupt, "corrupt Blosc chunk: " + what}; }

Status check_blosc_header(const BloscHeader& header, std::size_t stored_bytes, std::uint32_t content_bytes) {
    constexpr unsigned known_version = 2;
    constexpr std::array<const char*, 8> codecs{"blosclz", "lz4",     "snappy",  "zlib",
                                                "zstd",    "codec 5", "codec 6", "codec 7"};
    constexpr unsigned zstd_codec = 4;
    if (header.version != known_version) {
        return {Code::not_zstandard, "not a Blosc 1 chunk: its format version is " +
                                         std::to_string(header.version) +
                                         ", where Blosc 1 has 2 and Blosc 2 has 3 or more"};
    }
    if (header.has(BloscHeader::reserved)) return bad_blosc("a reserved flag is set");
    if (header.chunk_bytes > stored_bytes) {
        return {Code::truncated, "truncated: its Blosc header states " + std::to_string(header.chunk_bytes) +
                                     " bytes, and there are " + std::to_string(stored_bytes)};
    }
    if (header.content_bytes != content_bytes) return wrong_content_size(header.content_bytes, content_bytes);
    if (header.element_bytes == 0) return bad_blosc("its element size is 0");
    if (header.block_bytes == 0 || header.block_bytes > content_bytes)
        return bad_blosc("its block size is " + std::to_string(header.block_bytes));
    if (header.has(BloscHeader::uncompressed) || header.codec() == zstd_codec) return {};
    return {Code::not_zstandard,
            std::string("the Blosc chunk holds ") + codecs[header.codec()] + ", and not zstd"};
}

/// Appends the parts of a block that starts at `at`. `room` is how many of the chunk's bytes no block has
/// used yet: blocks that shared their bytes could make a small chunk cost any amount of time.
Status read_blosc_block(StoredBytes chunk, std::uint64_t at, std::uint32_t size, std::uint32_t streams,
                        std::uint64_t& room, Recipe& recipe) {
    if (size % streams != 0) return bad_blosc("its blocks do not split evenly");
    for (std::uint32_t stream = 0; stream < streams; ++stream) {
        if (at + 4 > chunk.size())
            return bad_blosc("a block starts at byte " + std::to_string(at) + ", outside it");
        const std::uint64_t stream_bytes = little_endian_word(chunk, at);
        if (stream_bytes == 0 || 4 + stream_bytes > std::min(chunk.size() - at, room))
            return bad_blosc("the block at byte " + std::to_string(at) + " states a size of " +
                             std::to_string(stream_bytes));
        recipe.parts.push_back({std::uint32_t(at + 4), std::uint32_t(stream_bytes), size / streams,
                                stream_bytes != size / streams});
        at += 4 + stream_bytes;
        room -= 4 + stream_bytes;
    }
    return {};
}

}  // namespace

Result<Recipe> read_blosc(StoredBytes stored, std::uint32_t content_bytes) {
    if (stored.size() < blosc_header_bytes)
        return Status(Code::truncated, "truncated: it ends inside its Blosc header");
    const BloscHeader header(stored);
    ZLANE_TRY(check_blosc_header(header, stored.size(), content_bytes));
    if (header.has(BloscHeader::uncompressed)) {
        if (header.chunk_bytes != std::uint64_t{blosc_header_bytes} + content_bytes)
            return bad_blosc("it is not compressed, and yet its sizes differ");
        return Recipe{{{blosc_header_bytes, content_bytes, content_bytes, false}}};
    }

    const std::uint64_t blocks = detail::divide_up(content_bytes, header.block_bytes);
    const std::uint64_t table_end = blosc_header_bytes + 4 * blocks;
    if (table_end > header.chunk_bytes)
        return bad_blosc("it has no room to list " + std::to_string(blocks) + " blocks");
    Recipe recipe;
    Layer layer{header.element_bytes};
    std::uint64_t room = header.chunk_bytes - table_end;
    for (std::uint64_t block = 0; block < blocks; ++block) {
        const auto size =
            std::min(header.block_bytes, std::uint32_t(content_bytes - block * header.block_bytes));
        const std::uint32_t start = little_endian_word(stored, blosc_header_bytes + 4 * block);
        if (start < table_end)
            return bad_blosc("a block starts at byte " + std::to_string(start) + ", in its header");
        ZLANE_TRY(read_blosc_block(stored.first(header.chunk_bytes), start, size, header.streams_of(size),
                                   room, recipe));
        layer.blocks.push_back({size, header.shuffle_of(size)});
    }
    if (std::ranges::any_of(layer.blocks, [](Block block) { return block.shuffle != Shuffle::none; }))
        recipe.layers.push_back(std::move(layer));
    return recipe;
}

}  // namespace zlane::arrays
