// The unshuffling kernels' structs, as host code sees them.
#pragma once

#include "primitives/common/layout.hpp"
#include "zlane/unshuffle.hpp"

namespace zlane::dialect {

#include "primitives/unshuffle/texture_layout.h"

static_assert(unpadded<TextureArgs> && sizeof(Shuffled) == sizeof(ShuffledItem));

inline bool is_for_textures(Shuffle shuffle) { return shuffle >= Shuffle::bc1 && shuffle <= Shuffle::bc5; }

inline TextureLayout texture_layout_of(Shuffle shuffle) {
    return {shuffle == Shuffle::bc3 || shuffle == Shuffle::bc5 ? 2U : 1U,
            uint(shuffle == Shuffle::bc1 || shuffle == Shuffle::bc3)};
}

}  // namespace zlane::dialect
