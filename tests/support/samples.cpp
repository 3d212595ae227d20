#include "support/samples.hpp"

#include <zdict.h>
#include <zstd.h>

#include <memory>

namespace zlane::test {
namespace {

std::uint8_t byte_below(Random& random, std::size_t bound) {
    return static_cast<std::uint8_t>(below(random, bound));
}

void add_prose(Random& random, Data& content, std::size_t end) {
    while (content.size() < end) {
        Random word(static_cast<std::uint32_t>(below(random, 1 + below(random, 300))));
        for (std::size_t i = 2 + below(word, 7); i > 0; --i)
            content.push_back(byte_below(word, 1 + below(word, 26)) | 96);
        content.push_back(' ');
    }
}

/// Each record is the last with a few bytes changed: repeat offsets, and long chains of matches.
void add_records(Random& random, Data& content, std::size_t end) {
    Data record(1 + below(random, 90));
    for (std::uint8_t& byte : record) byte = byte_below(random, 256);
    while (content.size() < end) {
        for (std::size_t i = below(random, 4); i > 0; --i)
            record[below(random, record.size())] = byte_below(random, 16);
        content.insert(content.end(), record.begin(), record.end());
    }
}

void add_copy(Random& random, Data& content, std::size_t end) {
    if (content.empty()) return;
    const std::size_t offset =
        1 + below(random, below(random, 2) ? content.size() : std::min<std::size_t>(content.size(), 9));
    while (content.size() < end) content.push_back(content[content.size() - offset]);
}

void add_noise(Random& random, Data& content, std::size_t end, bool skewed) {
    while (content.size() < end)
        content.push_back(byte_below(random, skewed ? 1 + below(random, 1 + below(random, 256)) : 256));
}

void check(std::size_t code) {
    if (ZSTD_isError(code)) throw std::runtime_error(ZSTD_getErrorName(code));
}

}  // namespace

Data sample_content(Random& random, std::size_t size) {
    Data content;
    while (content.size() < size) {
        const std::size_t end = content.size() + 1 + below(random, 1 + (size >> below(random, 8)));
        switch (below(random, 8)) {
            case 0: add_noise(random, content, end, false); break;
            case 1: add_noise(random, content, end, true); break;
            case 2: add_copy(random, content, end); break;
            case 3:
            case 4: add_records(random, content, end); break;
            default: add_prose(random, content, end);
        }
    }
    content.resize(size);
    return content;
}

Data compress(const Data& content, const Compression& how) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    check(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, how.level));
    check(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, how.checksum));
    check(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_contentSizeFlag, how.content_size));
    check(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, how.window_log));
    check(ZSTD_CCtx_loadDictionary(context.get(), how.dictionary.data(), how.dictionary.size()));
    check(ZSTD_CCtx_setPledgedSrcSize(context.get(), content.size()));

    const std::size_t piece = how.flush_every != 0 ? how.flush_every : content.size() + 1;
    Data frame(ZSTD_compressBound(content.size()) + 16 * (content.size() / piece + 1));
    ZSTD_outBuffer to{frame.data(), frame.size(), 0};
    ZSTD_inBuffer from{content.data(), 0, 0};
    do {
        from.size = std::min(from.size + piece, content.size());
        check(ZSTD_compressStream2(context.get(), &to, &from,
                                   from.size == content.size() ? ZSTD_e_end : ZSTD_e_flush));
    } while (from.size < content.size());
    frame.resize(to.pos);
    return frame;
}

Data resembling(Random& random, const Data& model, std::size_t size) {
    Data content;
    while (content.size() < size) {
        const std::size_t start = below(random, model.size());
        const std::size_t end = std::min(start + 1 + below(random, 200), model.size());
        content.insert(content.end(), model.data() + start, model.data() + end);
        add_prose(random, content, content.size() + below(random, 40));
    }
    content.resize(size);
    return content;
}

Data train_dictionary(Random& random, const Data& content, std::uint32_t id) {
    const std::vector<std::size_t> sizes(30, 1000);
    const Data samples = resembling(random, content, sizes.size() * sizes[0]);
    Data dictionary(content.size() + 1024);
    const std::size_t size = ZDICT_finalizeDictionary(dictionary.data(), dictionary.size(), content.data(),
                                                      content.size(), samples.data(), sizes.data(),
                                                      static_cast<unsigned>(sizes.size()), {3, 0, id});
    check(size);
    dictionary.resize(size);
    return dictionary;
}

std::optional<Data> reference_decode(const Data& input, std::size_t capacity, const Data& dictionary) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    Data content(capacity);
    const std::size_t size = ZSTD_decompress_usingDict(context.get(), content.data(), capacity, input.data(),
                                                       input.size(), dictionary.data(), dictionary.size());
    if (ZSTD_isError(size)) return std::nullopt;
    content.resize(size);
    return content;
}

void mutate(Random& random, Data& input) {
    for (std::size_t flips = 1 + below(random, 3); flips > 0; --flips) {
        const std::size_t reach =
            below(random, 3) == 0 ? std::min<std::size_t>(input.size(), 60) : input.size();
        input[below(random, reach)] ^= static_cast<std::uint8_t>(1U << below(random, 8));
    }
}

Data operator+(Data a, const Data& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

}  // namespace zlane::test
