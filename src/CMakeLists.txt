zlane_kernel(backends/probes/probe_loops.h THREADS 1)
zlane_kernel(backends/probes/probe_waves.h THREADS 256)
zlane_kernel(backends/copies/copy_bytes.h THREADS 256)
zlane_kernel(backends/copies/copy_vectors.h THREADS 256)

include(primitives/sources.cmake)
include(zstd/sources.cmake)
include(loader/sources.cmake)
include(arrays/sources.cmake)

# Objects first, so that the tests can link what a shared library hides.
add_library(zlane-objects OBJECT
  backends/open.cpp
  backends/cpu/backend.cpp
  backends/cpu/host_list.cpp
  backends/d3d12/capabilities.cpp  # Always, so that every build can test it.
  runtime/allocator.cpp
  runtime/commands.cpp
  runtime/device.cpp
  runtime/listing.cpp
  runtime/pool.cpp
  runtime/recording.cpp
  runtime/status.cpp
  runtime/transfer.cpp
  runtime/workers.cpp
  ${primitives_sources}
  ${zstd_sources}
  ${loader_sources}
  ${arrays_sources})
zlane_link_kernels(zlane-objects)
zlane_configure(zlane-objects)
# An engine may have turned exceptions off for all that it builds, and zlane catches the standard library's.
# In a browser there are none, and the module reports the trap that takes their place.
if(NOT EMSCRIPTEN)
  target_compile_options(zlane-objects PRIVATE $<IF:$<BOOL:${MSVC}>,/EHsc,-fexceptions>)
endif()

if(NOT EMSCRIPTEN)  # The C API is written with exceptions.
  foreach(part arrays boundary decoding devices embedding loading primitives reading)
    target_sources(zlane-objects PRIVATE capi/${part}.cpp)
  endforeach()
  if(ZLANE_WITH_VULKAN)
    target_sources(zlane-objects PRIVATE capi/vulkan.cpp)
  else()
    target_sources(zlane-objects PRIVATE capi/vulkan_not_built.cpp)
  endif()
endif()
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
if(ZLANE_WITH_VULKAN OR ZLANE_WITH_WEBGPU OR ZLANE_WITH_D3D12)
  target_sources(zlane-objects PRIVATE backends/probes/probes.cpp backends/tuning.cpp)
endif()
if(ZLANE_WITH_WEBGPU)
  zlane_embed_wgsl_prelude()
  target_sources(zlane-objects PRIVATE
    backends/slots/address_space.cpp
    backends/slots/views.cpp
    backends/webgpu/backend.cpp
    backends/webgpu/embedding.cpp
    backends/webgpu/encoder.cpp
    backends/webgpu/host_transfer.cpp
    backends/webgpu/own_list.cpp
    backends/webgpu/pipelines.cpp
    backends/webgpu/shaders.cpp
    backends/webgpu/templates.cpp)
endif()
if(ZLANE_WITH_WEBGPU AND EMSCRIPTEN)
  target_sources(zlane-objects PRIVATE backends/webgpu/browser/page_driver.cpp)
elseif(ZLANE_WITH_WEBGPU)
  target_sources(zlane-objects PRIVATE
    backends/webgpu/wgpu/adapters.cpp
    backends/webgpu/wgpu/library.cpp
    backends/webgpu/wgpu/wgpu_driver.cpp)
  target_include_directories(zlane-objects SYSTEM PRIVATE ${ZLANE_WEBGPU_INCLUDE})
else()
  target_sources(zlane-objects PRIVATE backends/webgpu/wgpu/not_built.cpp)
endif()
if(ZLANE_WITH_D3D12)
  zlane_list_d3d12_builds(zlane-objects)
endif()
if(ZLANE_D3D12_STAND_IN)
  include(${ZLANE_D3D12_STAND_IN})
elseif(ZLANE_WITH_D3D12)
  target_sources(zlane-objects PRIVATE
    backends/d3d12/api.cpp
    backends/d3d12/backend.cpp
    backends/d3d12/embedding.cpp
    backends/d3d12/encoder.cpp
    backends/d3d12/own_list.cpp
    backends/d3d12/system.cpp
    backends/d3d12/views.cpp)
  target_include_directories(zlane-objects SYSTEM PRIVATE ${ZLANE_D3D12_INCLUDE})
else()
  target_sources(zlane-objects PRIVATE backends/d3d12/not_built.cpp)
endif()
if(ZLANE_WITH_VULKAN)
  target_sources(zlane-objects PRIVATE
    backends/vulkan/backend.cpp
    backends/vulkan/capabilities.cpp
    backends/vulkan/command_list.cpp
    backends/vulkan/embedding.cpp
    backends/vulkan/encoder.cpp
    backends/vulkan/features.cpp
    backends/vulkan/free_ranges.cpp
    backends/vulkan/heaps.cpp
    backends/vulkan/loader.cpp
    backends/vulkan/memory.cpp
    backends/vulkan/pipeline.cpp
    backends/vulkan/queues.cpp
    backends/vulkan/spirv.cpp)
  target_include_directories(zlane-objects SYSTEM PRIVATE ${ZLANE_VULKAN_INCLUDE})
endif()

target_link_libraries(zlane-objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(zlane-objects PUBLIC ${PROJECT_SOURCE_DIR}/include . ${ZLANE_KERNEL_DIR})
target_compile_definitions(zlane-objects PRIVATE
  ZLANE_VERSION="${PROJECT_VERSION}" ZLANE_WITH_CUDA=${ZLANE_WITH_CUDA} ZLANE_WITH_VULKAN=${ZLANE_WITH_VULKAN}
  ZLANE_WITH_D3D12=${ZLANE_WITH_D3D12})
set_target_properties(zlane-objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# The standard headers take most of the time to compile and lint a file, so each part is compiled as one.
# A linker takes whole objects, with the kernels that they name. So each primitive is a part, and so is the
# scan's recorder, which the sort and the decoder call with kernels of their choice.
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(zlane-objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources zlane-objects SOURCES)
  foreach(source IN LISTS sources)
    if(source MATCHES "^(primitives/)?([a-z]+)/")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${CMAKE_MATCH_2})
    endif()
  endforeach()
  set_source_files_properties(primitives/scan/recorder.cpp PROPERTIES UNITY_GROUP common)
  set_source_files_properties(capi/primitives.cpp PROPERTIES UNITY_GROUP capi_primitives)
endif()

add_library(zlane $<TARGET_OBJECTS:zlane-objects>)
add_library(zlane::zlane ALIAS zlane)
zlane_configure(zlane)
target_link_libraries(zlane PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Released programs rely on getting C++20 from this target. The headers need only C++17, so a consumer that
# asks for just that keeps it. TARGET_PROPERTY with no target reads the consumer's.
target_compile_features(zlane INTERFACE $<IF:$<STREQUAL:$<TARGET_PROPERTY:CXX_STANDARD>,17>,cxx_std_17,cxx_std_20>)
if(NOT BUILD_SHARED_LIBS)
  # What a C++ compiler links by itself, and a C compiler does not.
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER runtime INCLUDE REGEX "^(m|.*c\\+\\+.*)$")
  set(ZLANE_CXX_RUNTIME ${runtime} PARENT_SCOPE)
  list(TRANSFORM runtime REPLACE ".+" "$<$<LINK_LANGUAGE:C>:\\0>")
  target_link_libraries(zlane INTERFACE ${runtime})
endif()
target_include_directories(zlane PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# The shared library is named for the C API, so this rises only if that breaks. It starts at 1 because
# libzlane.so.0.1.0 was released with smaller C++ structs, and an installation must not replace that file.
set(c_abi_version 1)
set_target_properties(zlane PROPERTIES VERSION ${c_abi_version}.${PROJECT_VERSION} SOVERSION ${c_abi_version})
if(BUILD_SHARED_LIBS)
  target_compile_definitions(zlane-objects PRIVATE ZLANE_SHARED ZLANE_BUILDING)
  target_compile_definitions(zlane INTERFACE ZLANE_SHARED)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/exports.map.in ${exports} @ONLY)
    target_link_options(zlane PRIVATE LINKER:--version-script=${exports})
    set_target_properties(zlane PROPERTIES LINK_DEPENDS ${exports})
  endif()
endif()
