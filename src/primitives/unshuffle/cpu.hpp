// Unshuffling on the host.
#pragma once

#include "zlane/unshuffle.hpp"

namespace zlane::detail {

/// Does one of `shares` equal parts of an item. `shuffle` is `bytes` or `bits`.
void unshuffle_on_cpu(const ShuffledItem& item, Shuffle shuffle, std::uint32_t element_bytes,
                      std::uint32_t share, std::uint32_t shares);

/// The same for `bc1` to `bc5`.
void unshuffle_texture_on_cpu(const ShuffledItem& item, Shuffle shuffle, std::uint32_t share,
                              std::uint32_t shares);

}  // namespace zlane::detail
