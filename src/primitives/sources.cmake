# The primitives' kernels and host code, for ../CMakeLists.txt.
zlane_kernel(primitives/common/plan_dispatches.h)

foreach(kernel scan_serially scan_looking_back reduce_tiles scan_tiles scan_level)
  zlane_kernel(primitives/scan/${kernel}.h u32 SUM_WORDS=1 SUM_IS_FLOAT=0)
  zlane_kernel(primitives/scan/${kernel}.h u64 SUM_WORDS=2 SUM_IS_FLOAT=0)
  zlane_kernel(primitives/scan/${kernel}.h f32 SUM_WORDS=1 SUM_IS_FLOAT=1)
endforeach()
zlane_kernel(primitives/scan/scan_short.h u32 SUM_WORDS=1 SUM_IS_FLOAT=0)
zlane_kernel(primitives/scan/scan_short.h u64 SUM_WORDS=2 SUM_IS_FLOAT=0)

zlane_kernel(primitives/sort/sort_one_tile.h)
foreach(key 1 2)
  zlane_kernel(primitives/sort/count_all_digits.h k${key} KEY_WORDS=${key})
  zlane_kernel(primitives/sort/count_tile_digits.h k${key} KEY_WORDS=${key})
  foreach(value 0 1 2)
    zlane_kernel(primitives/sort/scatter_tiles.h k${key}v${value} KEY_WORDS=${key} VALUE_WORDS=${value})
  endforeach()
endforeach()

foreach(kernel compact_tiles compact_short)
  zlane_kernel(primitives/compact/${kernel}.h u32 ITEM_BYTES=4)
  zlane_kernel(primitives/compact/${kernel}.h u64 ITEM_BYTES=8)
endforeach()

zlane_kernel(primitives/fill/plan_fill.h)
zlane_kernel(primitives/fill/fill_range.h)

set(primitives_sources
  primitives/common/arguments.cpp
  primitives/common/plan.cpp
  primitives/compact/compact.cpp
  primitives/fill/fill.cpp
  primitives/one_call.cpp
  primitives/scan/recorder.cpp
  primitives/scan/scan.cpp
  primitives/sort/cpu.cpp
  primitives/sort/recorder.cpp
  primitives/sort/sort.cpp)
