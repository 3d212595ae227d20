// Seeded content of many textures, and libzstd to compress it.
#pragma once

#include <random>

#include "support/devices.hpp"

namespace zlane::test {

using Random = std::mt19937;

/// From 0 to `bound` - 1, the same with every standard library.
inline std::size_t below(Random& random, std::size_t bound) { return random() % bound; }

/// Stretches of prose, records, runs, skewed noise, pure noise and far copies.
Data sample_content(Random& random, std::size_t size);

struct Compression {
    int level = 3;
    bool checksum = true;
    bool content_size = true;
    int window_log = 0;           ///< 0 for the level's own.
    std::size_t flush_every = 0;  ///< Ends a block this often, which makes tables repeat.
};

Data compress(const Data& content, const Compression& how = {});

/// What libzstd makes of the input, if it accepts it and the content fits.
std::optional<Data> reference_decode(const Data& input, std::size_t capacity);

Data operator+(Data a, const Data& b);

}  // namespace zlane::test
