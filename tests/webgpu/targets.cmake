# The suite on `webgpu`, and what is particular to it. ZLANE_WEBGPU_LIBRARY comes from the environment.
zlane_gpu_test(webgpu webgpu-${planning} LP_NATIVE_VECTOR_WIDTH=256)

# Intel's row has waves of 8, so on lavapipe's subgroups of 16 two waves share each.
set(suites Sorts.NarrowAroundEveryBoundary Compactions.AroundEveryBoundary RoundTrip.EveryLevel Handmade.Overlapping*)
list(JOIN suites /webgpu: filter)
zlane_gpu_test(webgpu-shared-subgroups none:${filter}/webgpu LP_NATIVE_VECTOR_WIDTH=512 ZLANE_TUNING=intel)

add_executable(zlane-write-shaders webgpu/write_shaders.cpp)
zlane_configure(zlane-write-shaders)
target_include_directories(zlane-write-shaders PRIVATE .)
target_link_libraries(zlane-write-shaders PRIVATE zlane-objects)

if(TARGET zlane-cli)
  add_test(NAME webgpu-library COMMAND ${CMAKE_CURRENT_LIST_DIR}/library_test.sh $<TARGET_FILE:zlane-cli>)
endif()
