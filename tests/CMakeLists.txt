find_package(GTest REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
include(${PROJECT_SOURCE_DIR}/cmake/Libzstd.cmake)
if(NOT TARGET zlane-libzstd)
  message(FATAL_ERROR "The tests need libzstd")
endif()

include(arrays/sources.cmake)
include(zstd/sources.cmake)
add_executable(zlane-tests
  d3d12/builds_test.cpp
  loader/asset_test.cpp
  loader/load_test.cpp
  loader/pace_test.cpp
  loader/ticket_test.cpp
  primitives/chain_test.cpp
  primitives/compact_test.cpp
  primitives/fill_test.cpp
  primitives/indirect_test.cpp
  primitives/large_test.cpp
  primitives/odd_device_test.cpp
  primitives/runs_test.cpp
  primitives/scan_test.cpp
  primitives/sort_test.cpp
  runtime/allocator_test.cpp
  runtime/device_test.cpp
  runtime/failure_test.cpp
  runtime/sharing_test.cpp
  support/batch.cpp
  support/devices.cpp
  support/frames.cpp
  support/guarded.cpp
  support/loads.cpp
  support/samples.cpp
  vendors/rows_test.cpp
  ${arrays_tests}
  ${zstd_tests})
# Compiling and linting GoogleTest's headers for each file would take longer than running the tests.
target_compile_options(zlane-tests PRIVATE -O1)
set_target_properties(zlane-tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)

include(simulator/targets.cmake)
if(ZLANE_BUILD_SIMULATOR)
  include(fuzz/targets.cmake)
endif()

foreach(target zlane-tests zlane-simulator ${fuzz_targets})
  zlane_configure(${target})
  target_include_directories(${target} PRIVATE . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE $<$<BOOL:${ZLANE_SANITIZE}>:ZLANE_SANITIZE>)
endforeach()
target_link_libraries(zlane-tests PRIVATE
  zlane-objects zlane-simulator zlane-libzstd GTest::gmock_main OpenSSL::Crypto)

# A process for each device: opening one and building its pipelines costs more than most tests.
function(zlane_test name filter)
  add_test(NAME ${name} COMMAND zlane-tests --gtest_filter=${filter} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARGN}" TIMEOUT 1500 FAIL_REGULAR_EXPRESSION " 0 tests from 0 ")
endfunction()

function(zlane_gpu_test name filter)
  zlane_test(${name} "*/${filter}" ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests..\\[  SKIPPED")
endfunction()

# These are slow, and try the host's planning more than any kernel. A device runs them at one wave size only.
string(JOIN : planning Manifest.EachFile* Ranges.* Loads.ALongFile* ArrayReads.ManyPasses*)

# Only those, as the test DEVICE-planning. scripts/test.sh runs what is labelled `long` only when it is asked to.
function(zlane_planning_test device)
  string(REPLACE : /${device}: filter ${planning})
  zlane_gpu_test(${device}-planning none:${filter}/${device} LP_NATIVE_VECTOR_WIDTH=256)
  set_tests_properties(${device}-planning PROPERTIES LABELS long)
endfunction()

zlane_test(host "-*/*")
zlane_test(cpu "*/cpu")
if(ZLANE_BUILD_SIMULATOR)
  zlane_test(simulator-32 "*/sim32")
  foreach(wave 128 64 4)  # The slowest starts first.
    zlane_test(simulator-${wave} "*/sim${wave}-${planning}")
  endforeach()
endif()
if(ZLANE_WITH_CUDA)
  zlane_gpu_test(cuda cuda)
endif()

# The system's own validation layer is not used, as it may be too old. scripts/test.sh installs another.
find_path(ZLANE_VALIDATION share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json
          PATHS $ENV{HOME}/.cache/zlane/validation $ENV{VULKAN_SDK} NO_DEFAULT_PATH
          DOC "A prefix with a current Vulkan validation layer and spirv-val")
if(ZLANE_WITH_VULKAN AND NOT ZLANE_VALIDATION)
  message(STATUS "zlane: Vulkan validation in the tests: no (needs ZLANE_VALIDATION)")
endif()

# validated(TEST): runs it under that layer, with synchronization validation, which must be silent.
function(validated name)
  if(NOT ZLANE_VALIDATION)
    return()
  endif()
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
    VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true VK_LAYER_PATH=${ZLANE_VALIDATION}/share/vulkan/explicit_layer.d)
  # The layer needs its own C++ runtime, which is newer than the system's.
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT_MODIFICATION
    LD_LIBRARY_PATH=path_list_prepend:${ZLANE_VALIDATION}/lib)
  set_property(TEST ${name} APPEND PROPERTY FAIL_REGULAR_EXPRESSION "VUID-|SYNC-|UNASSIGNED-")
endfunction()

if(ZLANE_WITH_VULKAN)
  # The first variable gives lavapipe wave sizes of 8, 4 and 16. Other drivers ignore it.
  zlane_gpu_test(vulkan vulkan-${planning} LP_NATIVE_VECTOR_WIDTH=256)
  zlane_gpu_test(vulkan-narrow vulkan-${planning} LP_NATIVE_VECTOR_WIDTH=128 ZLANE_TUNING=intel)
  zlane_gpu_test(vulkan-wide vulkan-${planning} LP_NATIVE_VECTOR_WIDTH=512 ZLANE_TUNING=amd)
  zlane_planning_test(vulkan)
  set_tests_properties(vulkan-wide PROPERTIES LABELS long)
  validated(vulkan)
  validated(vulkan-planning)
  include(vendors/targets.cmake)
endif()

include(capi/targets.cmake)

set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
if(TARGET zlane-cli)
  include(cli/tests.cmake)
  add_test(NAME install COMMAND ${programs}/install_test.sh ${PROJECT_BINARY_DIR})
  add_test(NAME subproject COMMAND ${programs}/subproject_test.sh)
endif()
if(ZLANE_BUILD_EXAMPLES)
  include(embedding/targets.cmake)
endif()
if(ZLANE_WITH_WEBGPU)
  include(webgpu/targets.cmake)
endif()
if(ZLANE_WITH_D3D12)
  include(d3d12/targets.cmake)
endif()
if(TARGET zlane-bench)
  add_test(NAME bench COMMAND ${programs}/bench_test.sh $<TARGET_FILE:zlane-bench>)
endif()
