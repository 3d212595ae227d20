# The suite on `d3d12`, and what is particular to it. On Linux, scripts/test-d3d12.sh gives ZLANE_VKD3D.
zlane_gpu_test(d3d12 d3d12-${planning})
zlane_planning_test(d3d12)
if(ZLANE_D3D12_STAND_IN)
  return()
endif()

if(ZLANE_VKD3D)
  # Lavapipe's waves then have 4 lanes, as WARP's do. With 16 its compiler aborts on these kernels.
  string(JOIN /d3d12: some none:Sorts.NarrowAround* Compacts.Around* RoundTrip.EveryLevel Handmade.Overlapping*/d3d12)
  zlane_gpu_test(d3d12-narrow ${some} LP_NATIVE_VECTOR_WIDTH=128)

  # Under this name it stands in for Windows's import library too.
  add_library(d3d12 SHARED d3d12/vkd3d/runtime.cpp)
  zlane_configure(d3d12)
  target_include_directories(d3d12 SYSTEM PUBLIC ${ZLANE_D3D12_INCLUDE})
  target_link_libraries(d3d12 PRIVATE ${ZLANE_VKD3D}/libvkd3d-utils.so.1)
  set_target_properties(d3d12 PROPERTIES PREFIX "" SUFFIX .dll LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/vkd3d)
  add_custom_command(TARGET d3d12 POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E create_symlink d3d12.dll ${PROJECT_BINARY_DIR}/vkd3d/dxgi.dll)
endif()

add_executable(zlane-d3d12-tests d3d12/embedding_test.cpp embedding/workload.cpp)
zlane_configure(zlane-d3d12-tests)
target_include_directories(zlane-d3d12-tests PRIVATE . ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(zlane-d3d12-tests PRIVATE zlane::zlane zlane-libzstd GTest::gmock_main d3d12)
add_test(NAME embedding-d3d12 COMMAND zlane-d3d12-tests --gtest_brief=1)
set_tests_properties(embedding-d3d12 PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests..\\[  SKIPPED")
