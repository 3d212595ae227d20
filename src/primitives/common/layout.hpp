// The primitives' argument structs, as host code sees them.
#pragma once

#include <type_traits>

#include "dialect/host.hpp"

namespace zlane::dialect {

#include "primitives/compact/compact_args.h"
#include "primitives/fill/fill_args.h"
#include "primitives/indirect/indirect_args.h"
#include "primitives/runs/runs_args.h"
#include "primitives/scan/scan_args.h"
#include "primitives/sort/sort_args.h"

template <class T>
constexpr bool unpadded = std::has_unique_object_representations_v<T>;

// GLSL's scalar layout agrees with C++ as long as no struct ends in padding.
static_assert(unpadded<PlanArgs> && unpadded<ScanArgs> && unpadded<SortArgs> && unpadded<BundleArgs> &&
              unpadded<PlanSegmentsArgs> && unpadded<ColumnsArgs> && unpadded<RunsArgs> &&
              unpadded<IndirectArgs> && unpadded<CompactArgs> && unpadded<FillArgs> &&
              unpadded<PlanFillArgs>);

}  // namespace zlane::dialect
