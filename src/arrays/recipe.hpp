// A recipe: how to get one chunk's content from its stored bytes.
//
//     stored      | header | frame | frame | plain bytes | checksum |
//     parts                |   0   |   1   |      2      |              each is decoded or copied,
//     shuffled    |      0      |      1      |      2      |           end to end;
//     a layer     |          block            |    block    |           then each block is unshuffled
//
// Working that out reads the headers of containers, which are untrusted: every part of a recipe lies within
// the chunk, and the parts add up to the expected content.
#pragma once

#include <span>

#include "zlane/chunks.hpp"

namespace zlane::arrays {

using StoredBytes = std::span<const std::uint8_t>;

/// A range of the stored bytes, which gives the next `content_bytes` of the still shuffled content.
struct Part {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
    std::uint32_t content_bytes = 0;
    bool compressed = true;
};

/// The next `size` bytes of the content, which were shuffled by themselves.
struct Block {
    std::uint32_t size = 0;
    Shuffle shuffle = Shuffle::none;
};

/// One shuffle to undo. Its blocks cover the content.
struct Layer {
    std::uint32_t element_bytes = 1;
    std::vector<Block> blocks{};
};

struct Recipe {
    std::vector<Part> parts{};
    std::vector<Layer> layers{};  ///< In the order in which they are undone.
};

/// Reads a chunk's headers, and verifies its checksum filters. The format must have passed `check`. Bit i of
/// `skipped_filters` says that filter i was not applied to this chunk.
Result<Recipe> read_recipe(const ChunkFormat& format, StoredBytes stored, std::uint64_t skipped_filters);

/// Refuses a chunk that is far larger than anything that its content could have been stored as.
Status check_stored_size(std::uint64_t stored_bytes, std::uint64_t content_bytes);

/// The failure of a chunk whose content has another size than the expected one. `found` may be a lower bound.
Status wrong_content_size(std::uint64_t found, std::uint64_t expected);

// The containers, in blosc.cpp and bitshuffle.cpp.

Result<Recipe> read_blosc(StoredBytes stored, std::uint32_t content_bytes);
Result<Recipe> read_bitshuffle_zstd(StoredBytes stored, std::uint32_t content_bytes,
                                    std::uint32_t element_bytes);

/// The bitshuffle filter's blocks. `block_elements` is a multiple of 8, or 0 for the default.
Layer bitshuffle_layer(std::uint32_t content_bytes, std::uint32_t element_bytes,
                       std::uint32_t block_elements);

/// The four bytes at `at`, which the caller has found to lie within `bytes`.
inline std::uint32_t little_endian_word(StoredBytes bytes, std::size_t at) {
    std::uint32_t word = 0;
    for (std::size_t i = 0; i < 4; ++i) word |= std::uint32_t{bytes[at + i]} << (8 * i);
    return word;
}

}  // namespace zlane::arrays
