// Copying boxes on the host.
#pragma once

#include "primitives/common/layout.hpp"

namespace zlane::dialect {

#include "primitives/boxes/boxes_args.h"

static_assert(unpadded<BoxArgs>);

/// Does one of the equal parts that a box is shared out in.
void copy_box_on_cpu(const BoxArgs& batch, uint box, uint share);

}  // namespace zlane::dialect
