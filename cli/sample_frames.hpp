// Input for the self-test, as zlane cannot compress.
#pragma once

#include <string>
#include <string_view>

namespace zlane::cli {

/// One block of text with a checksum. It has Huffman literals in four streams, and three FSE tables.
std::string_view sample_frame();

constexpr std::size_t copies_in_a_run = 16;

/// A frame whose content is the sample's, `runs * copies_in_a_run` times over. A run is the sample's block,
/// and then a block with one long match that reaches back into it. `sample_size` is that of the sample's
/// content.
std::string repeating_frame(std::size_t sample_size, std::size_t runs);

}  // namespace zlane::cli
