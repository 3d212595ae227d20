// Files of the Zstandard seekable format, with tables that can be made wrong.
#pragma once

#include "support/samples.hpp"

namespace zlane::test {

struct Seekable {
    struct Entry {
        std::uint32_t input = 0;
        std::uint32_t content = 0;
        std::uint32_t checksum = 0;
    };

    /// A frame for each size, of sample content.
    static Seekable of(Random& random, const std::vector<std::size_t>& sizes, const Compression& how = {});

    void add(const Data& more, const Compression& how = {});
    void add_skippable(std::size_t bytes);

    [[nodiscard]] Data table() const;
    [[nodiscard]] Data file() const { return frames + table(); }

    /// Where a frame starts, by the entries.
    [[nodiscard]] std::size_t input_before(std::size_t frame) const;
    [[nodiscard]] std::size_t content_before(std::size_t frame) const;

    Data frames;
    Data content;
    std::vector<Entry> entries;
    bool has_checksums = false;
};

}  // namespace zlane::test
