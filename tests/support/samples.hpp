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
    Data dictionary{};
};

Data compress(const Data& content, const Compression& how = {});

/// A dictionary with this ID and content, and tables that libzstd has fitted to samples like that content.
Data train_dictionary(Random& random, const Data& content, std::uint32_t id);

/// Content that shares stretches with the model.
Data resembling(Random& random, const Data& model, std::size_t size);

/// What libzstd makes of the input, if it accepts it and the content fits.
std::optional<Data> reference_decode(const Data& input, std::size_t capacity, const Data& dictionary = {});

/// Flips one to three bits, often in the headers.
void mutate(Random& random, Data& input);

Data operator+(Data a, const Data& b);

}  // namespace zlane::test
