// The sort on the `cpu` device: the same passes, as plain loops.
#pragma once

#include "primitives/sort/passes.hpp"

namespace zlane::detail {

void sort_on_cpu(const Sort& sort, const SortPasses& passes);

}  // namespace zlane::detail
