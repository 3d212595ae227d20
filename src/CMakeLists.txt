zlane_kernel(backends/vulkan/copy_vectors.h)
zlane_kernel(backends/vulkan/probe_loops.h)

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

include(zstd/sources.cmake)
include(loader/sources.cmake)
include(arrays/sources.cmake)

# Objects first, so that the tests can link what a shared library hides.
add_library(zlane-objects OBJECT
  backends/open.cpp
  backends/cpu/backend.cpp
  backends/cpu/host_list.cpp
  primitives/common/arguments.cpp
  primitives/common/plan.cpp
  primitives/compact/compact.cpp
  primitives/fill/fill.cpp
  primitives/one_call.cpp
  primitives/scan/recorder.cpp
  primitives/scan/scan.cpp
  primitives/sort/cpu.cpp
  primitives/sort/recorder.cpp
  primitives/sort/sort.cpp
  runtime/commands.cpp
  runtime/device.cpp
  runtime/pool.cpp
  runtime/recording.cpp
  runtime/status.cpp
  runtime/transfer.cpp
  runtime/workers.cpp
  ${zstd_sources}
  ${loader_sources}
  ${arrays_sources})
zlane_link_kernels(zlane-objects)
zlane_configure(zlane-objects)
# An engine may have turned exceptions off for all that it builds, and zlane catches the standard library's.
target_compile_options(zlane-objects PRIVATE $<IF:$<BOOL:${MSVC}>,/EHsc,-fexceptions>)

if(ZLANE_WITH_CUDA)
  target_sources(zlane-objects PRIVATE
    backends/cuda/backend.cpp
    backends/cuda/driver.cpp
    backends/cuda/events.cpp
    backends/cuda/graph_list.cpp
    backends/cuda/one_time_list.cpp
    backends/cuda/stream_list.cpp)
  target_include_directories(zlane-objects SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  list(JOIN ZLANE_CUDA_ARCHITECTURES , architectures)
  target_compile_definitions(zlane-objects PRIVATE ZLANE_CUDA_ARCHITECTURES=${architectures})
else()
  target_sources(zlane-objects PRIVATE backends/cuda/not_built.cpp)
endif()
if(ZLANE_WITH_VULKAN)
  target_sources(zlane-objects PRIVATE
    backends/vulkan/backend.cpp
    backends/vulkan/capabilities.cpp
    backends/vulkan/command_list.cpp
    backends/vulkan/embedding.cpp
    backends/vulkan/encoder.cpp
    backends/vulkan/features.cpp
    backends/vulkan/loader.cpp
    backends/vulkan/memory.cpp
    backends/vulkan/pipeline.cpp
    backends/vulkan/queues.cpp)
  target_include_directories(zlane-objects SYSTEM PRIVATE ${ZLANE_VULKAN_INCLUDE})
endif()

target_link_libraries(zlane-objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(zlane-objects PUBLIC ${PROJECT_SOURCE_DIR}/include . ${ZLANE_KERNEL_DIR})
target_compile_definitions(zlane-objects PRIVATE
  ZLANE_VERSION="${PROJECT_VERSION}" ZLANE_WITH_CUDA=${ZLANE_WITH_CUDA} ZLANE_WITH_VULKAN=${ZLANE_WITH_VULKAN})
set_target_properties(zlane-objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(zlane $<TARGET_OBJECTS:zlane-objects>)
add_library(zlane::zlane ALIAS zlane)
zlane_configure(zlane)
target_link_libraries(zlane PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(zlane PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(zlane PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(BUILD_SHARED_LIBS)
  target_compile_definitions(zlane-objects PRIVATE ZLANE_SHARED ZLANE_BUILDING)
  target_compile_definitions(zlane INTERFACE ZLANE_SHARED)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
    target_link_options(zlane PRIVATE LINKER:--version-script=${exports})
    set_target_properties(zlane PROPERTIES LINK_DEPENDS ${exports})
  endif()
endif()
