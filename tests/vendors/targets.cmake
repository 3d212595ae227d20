# zlane-kernel-figures, for scripts/vendor-compilers.sh.
get_property(names GLOBAL PROPERTY ZLANE_KERNELS)
list(TRANSFORM names PREPEND "&kernels::")
list(JOIN names ",\n" addresses)
file(CONFIGURE OUTPUT ${ZLANE_KERNEL_DIR}/kernel_addresses.inc CONTENT "${addresses}\n")

add_executable(zlane-kernel-figures vendors/kernel_figures.cpp)
zlane_configure(zlane-kernel-figures)
target_include_directories(zlane-kernel-figures SYSTEM PRIVATE ${ZLANE_VULKAN_INCLUDE})
target_link_libraries(zlane-kernel-figures PRIVATE zlane-objects)
