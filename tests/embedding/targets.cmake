# The examples, and zlane inside their engine and a CUDA program. These link Vulkan's loader and CUDA's runtime.
add_test(NAME examples COMMAND ${programs}/examples_test.sh ${PROJECT_BINARY_DIR}/examples)
validated(examples)
add_test(NAME snippets COMMAND ${programs}/snippets_test.sh)

function(zlane_embedding_program target)
  add_executable(${target} ${ARGN} embedding/workload.cpp)
  zlane_configure(${target})
  target_compile_options(${target} PRIVATE -O1)
  target_include_directories(${target} PRIVATE . ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(${target} PRIVATE zlane-libzstd)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

function(zlane_embedding_test name filter)
  add_test(NAME ${name} COMMAND zlane-embedding-tests --gtest_filter=${filter} --gtest_brief=1 ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests..\\[  SKIPPED")
endfunction()

# It replaces operator new, so it is a program of its own.
add_executable(zlane-allocation-test embedding/allocation_test.cpp)
zlane_configure(zlane-allocation-test)
target_compile_options(zlane-allocation-test PRIVATE -O1)
target_link_libraries(zlane-allocation-test PRIVATE zlane::zlane GTest::gmock_main)
add_test(NAME allocations COMMAND zlane-allocation-test --gtest_brief=1)

if(ZLANE_WITH_CUDA AND TARGET zlane-cli)
  add_test(NAME cuda-mock COMMAND ${programs}/cuda_mock_test.sh $<TARGET_FILE:zlane-cli>)
endif()

if(ZLANE_WITH_CUDA OR ZLANE_WITH_VULKAN OR ZLANE_WITH_WEBGPU)
  zlane_embedding_program(zlane-embedding-tests)
  target_link_libraries(zlane-embedding-tests PRIVATE zlane-objects GTest::gmock_main)
endif()
if(ZLANE_WITH_CUDA)
  target_sources(zlane-embedding-tests PRIVATE embedding/cuda_test.cpp)
  target_link_libraries(zlane-embedding-tests PRIVATE CUDA::cudart_static)
  zlane_embedding_test(embedding-cuda InCuda.*)
endif()
if(ZLANE_WITH_WEBGPU)
  target_sources(zlane-embedding-tests PRIVATE
    webgpu/embedding_test.cpp webgpu/pipelines_test.cpp webgpu/program.cpp webgpu/slots_test.cpp)
  target_include_directories(zlane-embedding-tests SYSTEM PRIVATE ${ZLANE_WEBGPU_INCLUDE})
  zlane_embedding_test(embedding-webgpu In*WebGpu.*:Slots.*:WebGpu*.*)
  set_tests_properties(embedding-webgpu PROPERTIES ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=256)
endif()
if(ZLANE_WITH_VULKAN)
  target_sources(zlane-embedding-tests PRIVATE
    embedding/vulkan_disguise_test.cpp
    embedding/vulkan_memory_test.cpp
    embedding/vulkan_spirv_test.cpp
    embedding/vulkan_spy.cpp
    embedding/vulkan_test.cpp)
  target_link_libraries(zlane-embedding-tests PRIVATE zlane-engine)
  zlane_embedding_test(embedding-vulkan InEngine.*)
  validated(embedding-vulkan)
  include(glsl/targets.cmake)
  zlane_embedding_test(vulkan-disguised Disguised.*)
  validated(vulkan-disguised)
  zlane_embedding_test(vulkan-parts VulkanQueues.*:VulkanHeaps.*:VulkanLoader.*:VulkanKernels.*)
  zlane_embedding_test(spirv-val SpirvVal.*)
  zlane_embedding_test(validation-is-on *TwoWritesWithNoBarrier --gtest_also_run_disabled_tests)
  validated(validation-is-on)
  set_property(TEST validation-is-on PROPERTY FAIL_REGULAR_EXPRESSION)
  set_property(TEST validation-is-on PROPERTY PASS_REGULAR_EXPRESSION SYNC-HAZARD)
  if(ZLANE_VALIDATION)
    set_tests_properties(spirv-val PROPERTIES ENVIRONMENT ZLANE_TEST_SPIRV_VAL=${ZLANE_VALIDATION}/bin/spirv-val)
  else()
    set_tests_properties(validation-is-on PROPERTIES DISABLED ON)
  endif()
  if(TARGET zlane-cli)
    add_test(NAME vulkan-portability COMMAND ${programs}/portability_test.sh $<TARGET_FILE:zlane-cli>)
    set_tests_properties(vulkan-portability PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endif()

# The library's host code once more, under ThreadSanitizer, with the kernels that are already built.
if(ZLANE_SANITIZE)
  return()
endif()
get_target_property(host_sources zlane-objects SOURCES)
list(FILTER host_sources EXCLUDE REGEX "\\.(embedded\\.cpp|hpp)$")
list(TRANSFORM host_sources PREPEND ${PROJECT_SOURCE_DIR}/src/)
add_library(zlane-tsan OBJECT ${host_sources})
zlane_configure(zlane-tsan)
add_dependencies(zlane-tsan zlane-objects)  # For the headers that the build writes.
target_include_directories(zlane-tsan SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${ZLANE_D3D12_INCLUDE}
                                                     $<$<BOOL:${ZLANE_WITH_WEBGPU}>:${ZLANE_WEBGPU_INCLUDE}>)
target_include_directories(zlane-tsan PUBLIC $<TARGET_PROPERTY:zlane-objects,INCLUDE_DIRECTORIES>)
target_compile_definitions(zlane-tsan PRIVATE $<TARGET_PROPERTY:zlane-objects,COMPILE_DEFINITIONS>)
target_compile_options(zlane-tsan PUBLIC -fsanitize=thread -g1 PRIVATE -O0)
target_link_options(zlane-tsan PUBLIC -fsanitize=thread $<$<CXX_COMPILER_ID:GNU>:-static-libtsan>)
target_link_libraries(zlane-tsan PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
# As one file it compiles several times faster. That also keeps the library fit for a parent's unity build.
set_target_properties(zlane-tsan PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)

zlane_embedding_program(zlane-threads-test embedding/threads_test.cpp)
target_link_libraries(zlane-threads-test PRIVATE zlane-tsan "$<FILTER:$<TARGET_OBJECTS:zlane-objects>,INCLUDE,\\.embedded\\.cpp>")
# Not webgpu or d3d12: under ThreadSanitizer, lavapipe takes many gigabytes to compile their pipelines.
foreach(device cpu cuda vulkan)
  add_test(NAME threads-${device} COMMAND zlane-threads-test ${device})
  set_tests_properties(threads-${device} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
