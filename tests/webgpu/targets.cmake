# The suite on `webgpu`, and what is particular to it. ZLANE_WEBGPU_LIBRARY comes from the environment.
zlane_gpu_test(webgpu webgpu-${planning} LP_NATIVE_VECTOR_WIDTH=256)
zlane_planning_test(webgpu)

# Intel's row has waves of 8, so on lavapipe's subgroups of 16 two waves share each.
set(shared_subgroups LP_NATIVE_VECTOR_WIDTH=512 ZLANE_TUNING=intel)
zlane_gpu_test(webgpu-shared-subgroups none:Sorts.NarrowAround*/webgpu:Compacts.Around*/webgpu ${shared_subgroups})
zlane_gpu_test(webgpu-shared-decoding none:RoundTrip.EveryLevel/webgpu:Handmade.Overlapping*/webgpu ${shared_subgroups})
set_tests_properties(webgpu-shared-decoding PROPERTIES LABELS long)

add_executable(zlane-write-shaders webgpu/write_shaders.cpp)
zlane_configure(zlane-write-shaders)
target_include_directories(zlane-write-shaders PRIVATE .)
target_link_libraries(zlane-write-shaders PRIVATE zlane-objects)

if(TARGET zlane-cli)
  add_test(NAME webgpu-library COMMAND ${CMAKE_CURRENT_LIST_DIR}/library_test.sh $<TARGET_FILE:zlane-cli>)
endif()

# The suite starts first, as it is the longest test. Others then find its pipelines in the driver's cache.
set_tests_properties(webgpu PROPERTIES COST 1000)
get_directory_property(all_tests TESTS)
list(FILTER all_tests INCLUDE REGEX "^(cli-(own|range|self)|embedding-webgpu|webgpu-planning)$")
set_tests_properties(${all_tests} PROPERTIES DEPENDS webgpu)
