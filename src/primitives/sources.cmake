# The primitives' kernels and host code, for ../CMakeLists.txt.
zlane_kernel(primitives/common/plan_dispatches.h THREADS 256)

set(u32 SUM_WORDS=1 SUM_KIND=OF_INTEGERS)
set(u64 SUM_WORDS=2 SUM_KIND=OF_INTEGERS)
set(f32 SUM_WORDS=1 SUM_KIND=OF_FLOATS)
set(max32 SUM_WORDS=1 SUM_KIND=MAXIMUM)
set(max64 SUM_WORDS=2 SUM_KIND=MAXIMUM)
foreach(sum u32 u64 f32 max32 max64)
  foreach(kernel scan_level scan_serially scan_looking_back reduce_tiles scan_tiles)
    zlane_kernel(primitives/scan/${kernel}.h THREADS 256 VARIANT ${sum} MACROS ${${sum}})
  endforeach()
endforeach()
foreach(sum u32 u64)
  zlane_kernel(primitives/scan/scan_short.h THREADS 256 VARIANT ${sum} MACROS ${${sum}})
endforeach()

zlane_kernel(primitives/sort/plan_segments.h THREADS 256)
foreach(key 1 2)
  foreach(kernel sort/sort_bundles sort/count_all_digits sort/count_tile_digits runs/find_runs)
    zlane_kernel(primitives/${kernel}.h THREADS 256 VARIANT k${key} MACROS KEY_WORDS=${key})
  endforeach()
  set(short_rows primitives/sort/sort_short_rows.h THREADS 256 MACROS KEY_WORDS=${key} CONSTANTS)
  zlane_kernel(${short_rows} TAGGED=0 VARIANT k${key})
  zlane_kernel(${short_rows} TAGGED=1 VARIANT k${key}_tagged)
  foreach(value 0 1 2)
    set(scatter primitives/sort/scatter_tiles.h THREADS 256 MACROS KEY_WORDS=${key} CONSTANTS VALUE_WORDS=${value})
    zlane_kernel(${scatter} FORM=0 VARIANT k${key}v${value})
    zlane_kernel(${scatter} FORM=1 VARIANT general_k${key}v${value})
    zlane_kernel(${scatter} FORM=2 VARIANT short_k${key}v${value})
  endforeach()
endforeach()

foreach(kernel compact_tiles compact_short)
  zlane_kernel(primitives/compact/${kernel}.h THREADS 256 VARIANT u32 MACROS ITEM_BYTES=4 SETS compact_u32)
  zlane_kernel(primitives/compact/${kernel}.h THREADS 256 VARIANT u64 MACROS ITEM_BYTES=8 SETS compact_u64)
endforeach()
zlane_kernel(primitives/compact/compact_columns.h THREADS 256 SETS compact_u64)  # It takes unaligned items.

zlane_kernel(primitives/fill/plan_fill.h THREADS 1 SETS fill)
zlane_kernel(primitives/fill/fill_range.h THREADS 256 SETS fill)
zlane_kernel(primitives/indirect/write_indirect.h THREADS 1)

set(primitives_sources
  primitives/common/arguments.cpp
  primitives/common/plan.cpp
  primitives/compact/compact.cpp
  primitives/compact/recorder.cpp
  primitives/fill/fill.cpp
  primitives/indirect/indirect.cpp
  primitives/reduce/reduce.cpp
  primitives/runs/runs.cpp
  primitives/scan/recorder.cpp
  primitives/scan/scan.cpp
  primitives/sort/cpu.cpp
  primitives/sort/recorder.cpp
  primitives/sort/sort.cpp
  primitives/sort/tiled.cpp)
