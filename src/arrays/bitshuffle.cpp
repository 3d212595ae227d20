// The chunks of the bitshuffle filter for HDF5. With Zstandard they are as follows, and numbers are
// big-endian.
//
//     content size (8 bytes) | block size in bytes (4)
//     for each block:  size (4) | Zstandard
//     the last elements, as they are, if the content's are not a multiple of eight
//
// The last block has what remains, rounded down to eight elements. Without compression there is only the
// shuffled content, in the same blocks.
#include <algorithm>

#include "arrays/recipe.hpp"

namespace zlane::arrays {
namespace {

std::uint64_t big_endian(StoredBytes bytes) {
    std::uint64_t number = 0;
    for (const std::uint8_t byte : bytes) number = number << 8 | byte;
    return number;
}

/// The default is part of the format: about 8 KiB, and at least 128 elements.
std::uint64_t bitshuffle_block_bytes(std::uint32_t element_bytes, std::uint32_t block_elements) {
    const std::uint64_t elements =
        block_elements != 0 ? block_elements : std::max(8192 / element_bytes / 8 * 8, 128U);
    return elements * element_bytes;
}

}  // namespace

// Shuffle::bits leaves the elements after the last eight alone, so they can count as part of the last block.
Layer bitshuffle_layer(std::uint32_t content_bytes, std::uint32_t element_bytes,
                       std::uint32_t block_elements) {
    const std::uint64_t block_bytes = bitshuffle_block_bytes(element_bytes, block_elements);
    Layer layer{element_bytes};
    for (std::uint64_t done = 0; done < content_bytes; done += block_bytes)
        layer.blocks.push_back({std::uint32_t(std::min(block_bytes, content_bytes - done)), Shuffle::bits});
    return layer;
}

Result<Recipe> read_bitshuffle_zstd(StoredBytes stored, std::uint32_t content_bytes,
                                    std::uint32_t element_bytes) {
    const auto ends_inside = [](const char* what) {
        return Status(Code::truncated, std::string("truncated: the bitshuffle chunk ends inside ") + what);
    };
    constexpr std::size_t header_bytes = 12;
    if (stored.size() < header_bytes) return ends_inside("its header");
    if (const std::uint64_t stated = big_endian(stored.first(8)); stated != content_bytes)
        return wrong_content_size(stated, content_bytes);
    const auto stated_block = std::uint32_t(big_endian(stored.subspan(8, 4)));
    const std::uint32_t octet_bytes = 8 * element_bytes;
    if (stated_block % octet_bytes != 0) {
        return Status(Code::corrupt, "corrupt bitshuffle chunk: its blocks of " +
                                         std::to_string(stated_block) +
                                         " bytes are not a multiple of 8 elements");
    }

    Recipe recipe;
    const std::uint64_t block_bytes = bitshuffle_block_bytes(element_bytes, stated_block / element_bytes);
    const std::uint32_t rest = content_bytes % octet_bytes;
    std::size_t at = header_bytes;
    for (std::uint64_t done = 0; done < content_bytes - rest; done += block_bytes) {
        if (stored.size() - at < 4) return ends_inside("a block");
        const std::uint64_t size = big_endian(stored.subspan(at, 4));
        if (stored.size() - at - 4 < size) return ends_inside("a block");
        recipe.parts.push_back({std::uint32_t(at + 4), std::uint32_t(size),
                                std::uint32_t(std::min(block_bytes, content_bytes - rest - done))});
        at += 4 + size;
    }
    if (stored.size() - at < rest) return ends_inside("its last elements");
    if (rest != 0) recipe.parts.push_back({std::uint32_t(at), rest, rest, false});
    recipe.layers.push_back(bitshuffle_layer(content_bytes, element_bytes, stated_block / element_bytes));
    return recipe;
}

}  // namespace zlane::arrays
