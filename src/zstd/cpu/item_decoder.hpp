// Decoding one item on one thread.
#pragma once

#include "zstd/cpu/block_decoder.hpp"

namespace zlane::zstd {

/// Gives the status that the kernels give: of several faults, the one that their stages would find first.
ItemResult decode_item(BlockDecoder& decoder, const Item& item, const DecodeOptions& options);

}  // namespace zlane::zstd
