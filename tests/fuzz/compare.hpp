// What the fuzz targets share: decoding in buffers of exact size, and the comparison with libzstd.
#pragma once

#include <cstdint>
#include <vector>

#include "zlane/zlane.hpp"

namespace zlane::fuzz {

using Data = std::vector<std::uint8_t>;

struct Decoded {
    ItemResult result;
    Data content;  ///< Empty unless the status is `ok`.
};

/// Checksums are not verified: a mutation would almost never get past one.
Decoded decode_exactly(const Device& device, Bytes input, std::size_t max_output,
                       const Dictionaries& dictionaries = {});

/// Aborts unless libzstd accepts what zlane did, with the same bytes, and refuses the rest. Where it is more
/// lenient, the input must break one of the rules in leniency.hpp.
void compare_with_libzstd(Bytes input, const Decoded& decoded, std::size_t max_output, Bytes dictionary = {});

/// The same for a dictionary itself.
void compare_dictionary_verdict(Bytes dictionary, const Status& verdict);

/// A fuzzer's bytes as a dictionary and an item. The first skippable frame, if it leads, holds the
/// dictionary.
struct WithDictionary {
    explicit WithDictionary(Bytes bytes);

    Data dictionary;
    Data item;
};

void require(bool condition, const char* otherwise);

}  // namespace zlane::fuzz
