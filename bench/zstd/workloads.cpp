#include "zstd/workloads.hpp"

#include <zdict.h>
#include <zstd.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <fstream>

#include "contenders.hpp"

namespace zlane::bench {
namespace {

namespace fs = std::filesystem;
using Frames = std::vector<std::shared_ptr<const Frame>>;

constexpr std::uint64_t kib = 1 << 10;
constexpr std::uint64_t mib = 1 << 20;

enum class Shape {
    repeated,  ///< Frames cut from the set, repeated up to the total.
    burst,     ///< 16 MiB of them, taken evenly.
    whole,     ///< The set as one frame.
    one_file,  ///< The set repeated up to the total, as one frame.
    mixed,     ///< `repeated`, and one frame of a quarter of the total.
    uploaded,  ///< `repeated`, from host memory.
    trained,   ///< `repeated`, with a dictionary trained on some of the frames.
};

struct Recipe {
    const char* name;
    const char* set;
    int level;
    std::uint64_t frame_bytes;
    Shape shape = Shape::repeated;
    bool checksums = false;
};

constexpr auto recipes = std::to_array<Recipe>({
    {"general-4k", "general", 3, 4 * kib},
    {"general-64k", "general", 3, 64 * kib},
    {"general-256k", "general", 19, 256 * kib},
    {"general-1m", "general", 3, mib},
    {"assets-64k", "assets", 3, 64 * kib},
    {"assets-256k", "assets", 19, 256 * kib},
    {"tables-64k", "tables", 3, 64 * kib},
    {"tables-1m", "tables", 3, mib},
    {"burst", "general", 3, 64 * kib, Shape::burst},
    {"general-16m", "general", 3, 16 * mib},
    {"one-asset", "assets", 19, 0, Shape::whole},
    {"one-file", "general", 3, 0, Shape::one_file},
    {"general-64k-checksum", "general", 3, 64 * kib, Shape::repeated, true},
    {"one-file-checksum", "general", 3, 0, Shape::one_file, true},
    {"general-4k-dictionary", "general", 3, 4 * kib, Shape::trained},
    {"mixed", "general", 3, 64 * kib, Shape::mixed},
    {"general-64k-upload", "general", 3, 64 * kib, Shape::uploaded},
    {"general-16m-checksum", "general", 3, 16 * mib, Shape::repeated, true},
    {"source-256k", "source", 3, 256 * kib},
    {"binary-256k", "binary", 3, 256 * kib},
    {"timestamps-256k", "timestamps", 3, 256 * kib},
    {"bf16-256k", "bf16", 3, 256 * kib},
    {"bf16-whole", "bf16", 3, 0, Shape::whole},
    {"bf16-burst", "bf16", 3, mib, Shape::burst},
    {"sparse-256k", "sparse", 3, 256 * kib},
    {"sparse-whole", "sparse", 3, 0, Shape::whole},
});

/// A corpus may lack any other set.
bool is_required(std::string_view set) { return set == "general" || set == "assets" || set == "tables"; }

std::vector<fs::path> files_under(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file() && entry.file_size() != 0) files.push_back(entry.path());
    }
    if (files.empty()) throw std::runtime_error(folder.string() + " holds no data");
    std::sort(files.begin(), files.end());
    return files;
}

Data read_file(const fs::path& path) {
    Data bytes(fs::file_size(path));
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()))) {
        throw std::runtime_error("cannot read " + path.string());
    }
    return bytes;
}

Data read_set(const fs::path& folder) {
    Data set;
    for (const fs::path& path : files_under(folder)) {
        const Data bytes = read_file(path);
        set.insert(set.end(), bytes.begin(), bytes.end());
    }
    return set;
}

Data repeat(const Data& set, std::uint64_t total) {
    Data content(total);
    for (std::uint64_t at = 0; at < total; at += set.size()) {
        std::copy_n(set.begin(), std::min<std::uint64_t>(set.size(), total - at), &content[at]);
    }
    return content;
}

void cut(const Data& content, std::uint64_t frame_bytes, bool keep_part, std::vector<Data>& pieces) {
    for (std::uint64_t at = 0; at < content.size(); at += frame_bytes) {
        const std::uint64_t size = std::min<std::uint64_t>(frame_bytes, content.size() - at);
        if (size == frame_bytes || keep_part) pieces.emplace_back(&content[at], &content[at] + size);
    }
}

std::size_t checked(std::size_t code, const std::string& subject) {
    if (ZSTD_isError(code)) throw std::runtime_error(subject + ": " + ZSTD_getErrorName(code));
    return code;
}

/// Of the size that `zstd --train` makes, from up to 2,000 pieces taken evenly.
Data train(const std::vector<Data>& pieces) {
    Data samples;
    std::vector<std::size_t> sizes;
    for (std::size_t i = 0; i < pieces.size(); i += 1 + pieces.size() / 2000) {
        samples.insert(samples.end(), pieces[i].begin(), pieces[i].end());
        sizes.push_back(pieces[i].size());
    }
    Data dictionary(110 * kib);
    dictionary.resize(checked(ZDICT_trainFromBuffer(dictionary.data(), dictionary.size(), samples.data(),
                                                    sizes.data(), static_cast<unsigned>(sizes.size())),
                              "training"));
    return dictionary;
}

Frames compress_each(std::vector<Data> pieces, int level, bool checksums, unsigned threads,
                     const Data& dictionary = {}) {
    Frames frames(pieces.size());
    std::atomic<std::size_t> next{0};
    on_threads(threads, [&](unsigned /*thread*/) {
        const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
        ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
        ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, checksums);
        ZSTD_CCtx_loadDictionary(context.get(), dictionary.data(), dictionary.size());
        for (std::size_t i = next++; i < pieces.size(); i = next++) {
            Data frame(ZSTD_compressBound(pieces[i].size()));
            frame.resize(checked(
                ZSTD_compress2(context.get(), frame.data(), frame.size(), pieces[i].data(), pieces[i].size()),
                "libzstd"));
            frames[i] = std::make_shared<Frame>(Frame{std::move(frame), std::move(pieces[i])});
        }
    });
    return frames;
}

std::shared_ptr<const Frame> load_compressed(const fs::path& path) {
    Frame frame{read_file(path), {}};
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, 31);
    ZSTD_inBuffer from{frame.compressed.data(), frame.compressed.size(), 0};
    ZSTD_outBuffer to{};
    for (std::size_t wanted = 1; from.pos < from.size || wanted != 0;) {
        if (from.pos == from.size && to.pos < to.size)
            throw std::runtime_error(path.string() + " is truncated");
        frame.content.resize(to.pos + ZSTD_DStreamOutSize());
        to = {frame.content.data(), frame.content.size(), to.pos};
        wanted = checked(ZSTD_decompressStream(context.get(), &to, &from), path.string());
    }
    frame.content.resize(to.pos);
    return std::make_shared<Frame>(std::move(frame));
}

Workload standard_workload(const Recipe& recipe, const Options& options) {
    const Data set = read_set(fs::path(options.corpus) / recipe.set);
    Workload workload{recipe.name, {}, recipe.shape == Shape::uploaded, recipe.checksums};
    const auto compress = [&](std::vector<Data> pieces) {
        return compress_each(std::move(pieces), recipe.level, recipe.checksums, options.threads,
                             workload.dictionary);
    };
    const auto one_frame = [&](Data content) {
        std::vector<Data> pieces;
        pieces.push_back(std::move(content));
        return compress(std::move(pieces))[0];
    };

    if (recipe.frame_bytes == 0) {
        workload.items = {one_frame(recipe.shape == Shape::whole ? set : repeat(set, options.total_bytes))};
        return workload;
    }
    std::vector<Data> pieces;
    cut(set, recipe.frame_bytes, set.size() < recipe.frame_bytes, pieces);
    if (recipe.shape == Shape::trained) workload.dictionary = train(pieces);
    const Frames frames = compress(std::move(pieces));
    const bool burst = recipe.shape == Shape::burst;
    const std::uint64_t count =
        std::max<std::uint64_t>((burst ? 16 * mib : options.total_bytes) / recipe.frame_bytes, 1);
    for (std::uint64_t i = 0; i < count; ++i) {
        workload.items.push_back(frames[burst ? i * frames.size() / count : i % frames.size()]);
    }
    if (recipe.shape == Shape::mixed)
        workload.items.push_back(one_frame(repeat(set, options.total_bytes / 4)));
    return workload;
}

}  // namespace

Data Workload::joined_input() const {
    Data input;
    input.reserve(input_bytes());
    for (const auto& item : items)
        input.insert(input.end(), item->compressed.begin(), item->compressed.end());
    return input;
}

std::uint64_t Workload::input_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& item : items) bytes += item->compressed.size();
    return bytes;
}

std::uint64_t Workload::output_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& item : items) bytes += item->content.size();
    return bytes;
}

std::vector<Item> Workload::place(Address input, Address output) const {
    std::vector<Item> placed;
    for (const auto& item : items) {
        placed.push_back({input, item->compressed.size(), output, item->content.size()});
        input += item->compressed.size();
        output += item->content.size();
    }
    return placed;
}

void for_each_standard_workload(const Options& options, Report& report,
                                const std::function<void(const Workload&)>& use) {
    for (const Recipe* recipe : chosen(recipes, options)) {
        if (is_required(recipe->set) || !options.only.empty() ||
            fs::exists(fs::path(options.corpus) / recipe->set)) {
            use(standard_workload(*recipe, options));
        } else {
            report.left_out.push_back({recipe->name, std::string("the corpus has no ") + recipe->set + "/"});
        }
    }
}

void for_each_swept_workload(const Options& options, const std::function<void(const Workload&)>& use) {
    const Data content = repeat(read_set(options.folder), options.total_bytes);
    const std::uint64_t largest = options.frame_bytes != 0 ? options.frame_bytes : content.size();
    for (std::uint64_t frame_bytes = 4 * kib; frame_bytes <= largest; frame_bytes *= 4) {
        std::vector<Data> pieces;
        cut(content, frame_bytes, false, pieces);
        const Frames frames = compress_each(std::move(pieces), options.level, false, options.threads);
        for (std::uint64_t count = 1; count <= frames.size(); count *= 4) {
            Workload workload{std::to_string(frame_bytes / kib) + " KiB", {}};
            for (std::uint64_t i = 0; i < count; ++i)
                workload.items.push_back(frames[i * frames.size() / count]);
            use(workload);
        }
    }
}

Workload folder_workload(const Options& options) {
    Workload workload{options.folder, {}};
    std::vector<Data> pieces;
    for (const fs::path& path : files_under(options.folder)) {
        if (path.extension() == ".zst") {
            workload.items.push_back(load_compressed(path));
        } else {
            const Data content = read_file(path);
            cut(content, options.frame_bytes != 0 ? options.frame_bytes : content.size(), true, pieces);
        }
    }
    const Frames frames = compress_each(std::move(pieces), options.level, false, options.threads);
    workload.items.insert(workload.items.end(), frames.begin(), frames.end());
    return workload;
}

}  // namespace zlane::bench
