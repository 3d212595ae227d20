// Just enough of KTX 2.0 to find a texture's shape and its mip levels.
#pragma once

#include <vulkan/vulkan_core.h>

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

struct Texture {
    VkFormat format;
    std::uint32_t width, height;
    std::uint32_t layers;  ///< Six for each cube.
    bool cube;
    std::vector<Ktx2Level> levels;

    [[nodiscard]] VkExtent3D extent(std::uint32_t level) const {
        return {std::max(width >> level, 1U), std::max(height >> level, 1U), 1};
    }
};

inline std::uint64_t layer_bytes(VkFormat format, VkExtent3D extent) {
    const std::uint64_t texels = std::uint64_t{extent.width} * extent.height;
    const std::uint64_t blocks = std::uint64_t{(extent.width + 3) / 4} * ((extent.height + 3) / 4);
    switch (format) {
        case VK_FORMAT_R8G8B8A8_UNORM:
        case VK_FORMAT_R8G8B8A8_SRGB:
        case VK_FORMAT_E5B9G9R9_UFLOAT_PACK32: return 4 * texels;
        case VK_FORMAT_R16G16B16A16_SFLOAT: return 8 * texels;
        case VK_FORMAT_BC5_UNORM_BLOCK:
        case VK_FORMAT_BC6H_UFLOAT_BLOCK:
        case VK_FORMAT_BC7_UNORM_BLOCK:
        case VK_FORMAT_BC7_SRGB_BLOCK: return 16 * blocks;
        default: throw std::runtime_error("this example does not know VkFormat " + std::to_string(format));
    }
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
    require(header.format != VK_FORMAT_UNDEFINED,
            "this texture has no Vulkan format: as UASTC or ETC1S, it needs transcoding first");
    require(header.supercompression == zstandard, "this texture is not compressed with Zstandard");
    const bool cube = header.faces == 6 && header.width == header.height;
    const std::uint32_t longest = std::max(header.width, header.height);
    require(header.width > 0 && header.height > 0 && header.depth == 0 && (cube || header.faces == 1) &&
                std::max(longest, header.layers) <= 65536 &&
                header.levels <= 32U - unsigned(std::countl_zero(longest)),
            "this is not a 2D texture or a cube map");

    Texture texture{VkFormat(header.format), header.width, header.height,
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
