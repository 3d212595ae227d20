// Just enough of KTX 2.0 to find a texture's shape and its mip levels.
#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "common.hpp"

namespace example {

struct Ktx2Header {
    std::array<char, 12> identifier;
    std::uint32_t format, type_size, width, height, depth, layers, faces, levels, supercompression;
    std::array<std::uint32_t, 8> metadata_ranges;
};

struct Ktx2Level {
    std::uint64_t offset, size, decoded_size;
};

/// The formats that the examples know. KTX2 gives them Vulkan's numbers, whatever the API.
enum class Format : std::uint32_t {
    rgba8 = 37,
    rgba8_srgb = 43,
    rgba16_float = 97,
    rgb9e5 = 123,
    bc5 = 141,
    bc6h = 143,
    bc7 = 145,
    bc7_srgb = 146,
};

struct Extent {
    std::uint32_t width, height;
};

struct Texture {
    Format format;
    std::uint32_t width, height;
    std::uint32_t layers;  ///< Six for each cube.
    bool cube;
    std::vector<Ktx2Level> levels{};

    [[nodiscard]] Extent extent(std::uint32_t level) const {
        return {std::max(width >> level, 1U), std::max(height >> level, 1U)};
    }
};

inline std::uint64_t layer_bytes(Format format, Extent extent) {
    const std::uint64_t texels = std::uint64_t{extent.width} * extent.height;
    const std::uint64_t blocks = std::uint64_t{(extent.width + 3) / 4} * ((extent.height + 3) / 4);
    switch (format) {
        case Format::rgba8:
        case Format::rgba8_srgb:
        case Format::rgb9e5: return 4 * texels;
        case Format::rgba16_float: return 8 * texels;
        case Format::bc5:
        case Format::bc6h:
        case Format::bc7:
        case Format::bc7_srgb: return 16 * blocks;
    }
    throw std::runtime_error("this example does not know VkFormat " + std::to_string(std::uint32_t(format)));
}

template <class T>
T read_at(const Data& file, std::size_t offset) {
    require(offset + sizeof(T) <= file.size(), "the file ends inside its header");
    T value;
    std::memcpy(&value, &file[offset], sizeof value);
    return value;
}

inline Texture parse_ktx2(const Data& file) {
    constexpr std::uint32_t zstandard = 2;
    const auto header = read_at<Ktx2Header>(file, 0);
    require(std::memcmp(header.identifier.data(), "\xABKTX 20\xBB\r\n\x1A\n", 12) == 0,
            "this is not a KTX2 file");
    require(header.format != 0,
            "this texture has no Vulkan format: as UASTC or ETC1S, it needs transcoding first");
    require(header.supercompression == zstandard, "this texture is not compressed with Zstandard");
    const bool cube = header.faces == 6 && header.width == header.height;
    const std::uint32_t longest = std::max(header.width, header.height);
    require(header.width > 0 && header.height > 0 && header.depth == 0 && (cube || header.faces == 1) &&
                std::max(longest, header.layers) <= 65536 &&
                header.levels <= 32U - unsigned(std::countl_zero(longest)),
            "this is not a 2D texture or a cube map");

    Texture texture{Format(header.format), header.width, header.height,
                    std::max(header.layers, 1U) * header.faces, cube};
    for (std::uint32_t i = 0; i < std::max(header.levels, 1U); ++i) {
        const auto level = read_at<Ktx2Level>(file, sizeof header + i * sizeof(Ktx2Level));
        require(level.offset <= file.size() && level.size <= file.size() - level.offset,
                "the file ends inside a level");
        require(level.decoded_size == texture.layers * layer_bytes(texture.format, texture.extent(i)),
                "a level's size does not fit its format");
        texture.levels.push_back(level);
    }
    return texture;
}

}  // namespace example
