// Plain, slow writers of what zlane only reads. The Python tests check zlane against the real ones.
#pragma once

#include "support/samples.hpp"
#include "zlane/chunks.hpp"

namespace zlane::test {

Data shuffled(const Data& content, Shuffle shuffle, std::size_t element_bytes);

struct BloscStyle {
    Shuffle shuffle = Shuffle::bytes;
    std::size_t element_bytes = 4;
    std::size_t block_bytes = 1024;
    bool split = false;
};

/// Its blocks are stored last to first, as a writer with several threads may leave them.
Data blosc_chunk(const Data& content, const BloscStyle& style);

Data bitshuffle_chunk(const Data& content, std::size_t element_bytes, std::size_t block_elements);

/// Applies the filters that are not skipped. What they leave open is chosen at random.
Data stored_chunk(Random& random, Data content, const std::vector<Filter>& filters,
                  std::uint32_t skipped = 0);

/// Any chain that zlane decodes, for chunks with elements of this size.
std::vector<Filter> random_filters(Random& random, std::uint32_t element_bytes);

}  // namespace zlane::test
