# The primitives' kernels and host code, for ../CMakeLists.txt.
zlane_kernel(primitives/common/plan_dispatches.h THREADS 256 SETS planning)

set(u32 SUM_WORDS=1 SUM_IS_FLOAT=0)
set(u64 SUM_WORDS=2 SUM_IS_FLOAT=0)
set(f32 SUM_WORDS=1 SUM_IS_FLOAT=1)
foreach(type u32 u64 f32)
  set(variant THREADS 256 VARIANT ${type} MACROS ${${type}})
  zlane_kernel(primitives/scan/scan_level.h ${variant} SETS scan_without_waves_${type})
  foreach(kernel scan_serially scan_looking_back reduce_tiles scan_tiles)
    zlane_kernel(primitives/scan/${kernel}.h ${variant} SETS scan_${type})
  endforeach()
  if(NOT type STREQUAL f32)
    zlane_kernel(primitives/scan/scan_short.h ${variant} SETS scan_${type})
  endif()
endforeach()

zlane_kernel(primitives/sort/sort_one_tile.h THREADS 256
             SETS sort_k1v0 sort_k1v1 sort_k1v2 sort_k2v0 sort_k2v1 sort_k2v2)
foreach(key 1 2)
  foreach(kernel count_all_digits count_tile_digits)
    zlane_kernel(primitives/sort/${kernel}.h THREADS 256 VARIANT k${key} MACROS KEY_WORDS=${key}
                 SETS sort_k${key}v0 sort_k${key}v1 sort_k${key}v2)
  endforeach()
  foreach(value 0 1 2)
    zlane_kernel(primitives/sort/scatter_tiles.h THREADS 256 VARIANT k${key}v${value}
                 MACROS KEY_WORDS=${key} VALUE_WORDS=${value} SETS sort_k${key}v${value})
  endforeach()
endforeach()

foreach(kernel compact_tiles compact_short)
  zlane_kernel(primitives/compact/${kernel}.h THREADS 256 VARIANT u32 MACROS ITEM_BYTES=4 SETS compact_u32)
  zlane_kernel(primitives/compact/${kernel}.h THREADS 256 VARIANT u64 MACROS ITEM_BYTES=8 SETS compact_u64)
endforeach()

zlane_kernel(primitives/fill/plan_fill.h THREADS 1 SETS fill)
zlane_kernel(primitives/fill/fill_range.h THREADS 256 SETS fill)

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
