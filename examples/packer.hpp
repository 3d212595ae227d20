// Stands for your build's packer: it cuts files into assets, shuffles the textures, and compresses them.
#pragma once

#include <zstd.h>

#include <array>
#include <cstring>
#include <map>
#include <random>

#include "common.hpp"

namespace example {

struct PackEntry {
    zlane::ByteRange stored;  ///< In the pack's file.
    zlane::Shuffle shuffle;
    std::uint64_t start;  ///< In `Pack::content`.
    std::uint64_t size;
    std::int32_t priority;
};

/// Each level of a DDS texture in BC1, BC3, BC4 or BC5 is an asset, the smallest most urgent. So is each 256
/// KiB of any other file. One more asset has the first 12 MB of all the files together.
class Pack {
public:
    explicit Pack(const std::vector<std::string>& files) : file_(path, std::ios::binary) {
        ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_checksumFlag, 1);
        Data large;
        for (const std::string& name : files) {
            const Data bytes = read_file(name);
            const std::size_t taken = std::min(bytes.size(), 12'000'000 - large.size());
            large.insert(large.end(), bytes.data(), bytes.data() + taken);
            if (add_texture(bytes)) continue;
            for (std::size_t at = 0; at < bytes.size(); at += piece_bytes)
                add({&bytes[at], std::min(bytes.size() - at, piece_bytes)}, zlane::Shuffle::none, 0);
        }
        add(large, zlane::Shuffle::none, -1);
        require(static_cast<bool>(file_.flush()), "cannot write " + path.string());
    }
    Pack(const Pack&) = delete;
    ~Pack() { std::remove(path.string().c_str()); }

    const std::filesystem::path path = std::filesystem::temp_directory_path() /
                                       ("assets-" + std::to_string(std::random_device()()) + ".pack");
    std::vector<PackEntry> entries;
    Data content;  ///< What all of it should load as. Each asset starts at a multiple of 16.

private:
    static constexpr std::size_t piece_bytes = 256 << 10;

    bool add_texture(const Data& file) {
        using enum zlane::Shuffle;
        constexpr std::size_t header_bytes = 128;
        if (file.size() < header_bytes || std::memcmp(file.data(), "DDS ", 4) != 0) return false;
        const std::map<std::string, zlane::Shuffle> formats{
            {"DXT1", bc1}, {"DXT5", bc3}, {"ATI1", bc4}, {"ATI2", bc5}};
        const auto format = formats.find({&file[84], &file[88]});
        if (format == formats.end()) return false;
        std::array<std::uint32_t, 2> texels{};
        std::memcpy(texels.data(), &file[12], sizeof texels);
        const std::uint64_t block_bytes = format->second == bc1 || format->second == bc4 ? 8 : 16;
        std::int32_t level = 0;
        for (std::size_t at = header_bytes; at < file.size(); ++level) {
            const auto blocks = [&](std::uint32_t length) {
                return std::clamp((length >> std::min(level, 31)) + 3, 4U, 1U << 20) / 4;
            };
            const std::size_t size = std::min<std::uint64_t>(
                block_bytes * blocks(texels[0]) * blocks(texels[1]), file.size() - at);
            add({&file[at], size}, format->second, level);
            at += size;
        }
        return true;
    }

    void add(zlane::Bytes asset, zlane::Shuffle shuffle, std::int32_t priority) {
        const auto* first = static_cast<const std::uint8_t*>(asset.data);
        Data arranged(first, first + asset.size);
        if (shuffle != zlane::Shuffle::none) must(zlane::shuffle_texture(shuffle, arranged, asset));
        const std::size_t size = write_frame(arranged);

        const std::uint64_t start = entries.empty() ? 0 : entries.back().stored.stop;
        entries.push_back({{start, start + size}, shuffle, content.size(), asset.size, priority});
        content.insert(content.end(), first, first + asset.size);
        content.resize((content.size() + 15) / 16 * 16);
    }

    /// A GPU decodes a block's sequences one after another, and a full block of text takes it 2 ms. So blocks
    /// are ended early, which on the benchmark's corpus costs nothing in size.
    std::size_t write_frame(const Data& bytes) {
        constexpr std::size_t block_bytes = 32 << 10;
        std::string frame(ZSTD_compressBound(bytes.size()), 0);
        ZSTD_outBuffer output{frame.data(), frame.size(), 0};
        ZSTD_CCtx_setPledgedSrcSize(compressor_.get(), bytes.size());
        ZSTD_inBuffer input{bytes.data(), 0, 0};
        do {
            input.size = std::min(input.size + block_bytes, bytes.size());
            const ZSTD_EndDirective then = input.size == bytes.size() ? ZSTD_e_end : ZSTD_e_flush;
            require(ZSTD_compressStream2(compressor_.get(), &output, &input, then) == 0, "cannot compress");
        } while (input.size != bytes.size());
        file_.write(frame.data(), std::streamsize(output.pos));
        return output.pos;
    }

    std::ofstream file_;
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

}  // namespace example
