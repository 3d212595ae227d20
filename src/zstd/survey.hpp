// What the host can learn about an item from its headers alone.
#pragma once

#include "zlane/decode.hpp"

namespace zlane::zstd {

struct Survey {
    Limits limits;
    ItemResult framing;                  ///< The verdict on the frame and block headers.
    std::uint64_t longest_checksum = 0;  ///< A bound on the content that any one checksum covers.
    std::uint64_t least_output = 0;      ///< What the blocks decode to if every match is the shortest.
    bool sizes_known = true;             ///< Then `limits.output_bytes` is exact for a valid item.
};

Survey survey(Bytes item);

}  // namespace zlane::zstd
