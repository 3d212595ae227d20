// The structs of the loader's kernels, as host code sees them.
#pragma once

#include "runtime/transfer.hpp"
#include "zstd/layout.hpp"

namespace zlane::dialect {

#include "loader/kernels/arguments.h"

static_assert(unpadded<Survey> && unpadded<SurveyArgs> && unpadded<MoveArgs>);
static_assert(sizeof(RangeMove) == sizeof(detail::Move) &&
              offsetof(RangeMove, source) == offsetof(detail::Move, from));

}  // namespace zlane::dialect
