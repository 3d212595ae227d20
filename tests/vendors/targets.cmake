# With NVIDIA's row, lavapipe takes the forms of the prelude that are otherwise for GPUs alone. It is slow to
# compile those, so this is only as much of the suite as reaches each of them.
set(suites Sorts.NarrowAroundEveryBoundary RoundTrip.EveryLevel Handmade.Overlapping*)
list(JOIN suites /vulkan: filter)
zlane_test(vulkan-nvidia ${filter}/vulkan LP_NATIVE_VECTOR_WIDTH=256 ZLANE_TUNING=nvidia)
set_tests_properties(vulkan-nvidia PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests..\\[  SKIPPED")

# For scripts/vendor-compilers.sh.
add_executable(zlane-kernel-figures vendors/kernel_figures.cpp)
zlane_configure(zlane-kernel-figures)
target_include_directories(zlane-kernel-figures SYSTEM PRIVATE ${ZLANE_VULKAN_INCLUDE})
target_link_libraries(zlane-kernel-figures PRIVATE zlane-objects)
