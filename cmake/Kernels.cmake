# zlane_kernel(FILE) compiles a kernel for each GPU backend and embeds it as zlane::kernels::<file name>.
# zlane_kernel(FILE VARIANT MACRO=VALUE...) does so with those macros, as <file name>_<variant>.
# zlane_link_kernels(TARGET) then adds them all to a target, with the header kernel_list.hpp, which also lists them.
set(ZLANE_KERNEL_DIR ${PROJECT_BINARY_DIR}/kernels)

function(zlane_compile_spirv name source output)
  set(unit ${ZLANE_KERNEL_DIR}/${name}.comp)
  file(CONFIGURE OUTPUT ${unit} CONTENT [[
#version 460
#extension GL_GOOGLE_include_directive : require
#include "dialect/glsl.glsl"
${source}
]])
  # SPIR-V 1.5 states the group size in a way that needs no further feature.
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${ZLANE_GLSLANG} --quiet --target-env vulkan1.2 -I${PROJECT_SOURCE_DIR}/src --depfile ${output}.d
            -o ${output} ${unit}
    DEPENDS ${unit}
    DEPFILE ${output}.d
    COMMENT "Compiling ${name} to SPIR-V"
    VERBATIM)
endfunction()

function(zlane_compile_fatbin name source output)
  set(unit ${ZLANE_KERNEL_DIR}/${name}.cu)
  file(CONFIGURE OUTPUT ${unit} CONTENT [[
#include "dialect/cuda.cuh"
namespace zlane::dialect {
${source}
}
]])
  zlane_cuda_flags(flags)
  # Diagnostic 177 is an unused constant, which the shared headers have for every kernel.
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin ${flags} -diag-suppress=177
            -I${PROJECT_SOURCE_DIR}/src -MD -MF ${output}.d -o ${output} ${unit}
    DEPENDS ${unit}
    DEPFILE ${output}.d
    COMMENT "Compiling ${name} for CUDA"
    VERBATIM)
endfunction()

function(zlane_kernel file)
  cmake_path(GET file STEM entry)
  set(name ${entry})
  set(source "#include \"${file}\"")
  if(ARGN)
    list(POP_FRONT ARGN variant)
    string(APPEND name _${variant})
  endif()
  foreach(macro IN LISTS ARGN)
    string(REPLACE "=" " " macro ${macro})
    string(PREPEND source "#define ${macro}\n")
  endforeach()

  set(spirv)
  set(fatbin)
  if(ZLANE_WITH_VULKAN)
    set(spirv ${ZLANE_KERNEL_DIR}/${name}.spv)
    zlane_compile_spirv(${name} "${source}" ${spirv})
  endif()
  if(ZLANE_WITH_CUDA)
    set(fatbin ${ZLANE_KERNEL_DIR}/${name}.fatbin)
    zlane_compile_fatbin(${name} "${source}" ${fatbin})
  endif()
  set(embedded ${ZLANE_KERNEL_DIR}/${name}.embedded.cpp)
  add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DENTRY=${entry} -DSPIRV=${spirv} -DFATBIN=${fatbin} -DOUTPUT=${embedded} -P
            ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${spirv} ${fatbin} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    COMMENT "Embedding ${name}"
    VERBATIM)
  set_property(GLOBAL APPEND PROPERTY ZLANE_KERNELS ${name})
  set_property(GLOBAL PROPERTY ZLANE_KERNEL_SOURCE_${name} "${source}")
endfunction()

function(zlane_link_kernels target)
  get_property(names GLOBAL PROPERTY ZLANE_KERNELS)
  set(declarations)
  list(JOIN names ", &" addresses)
  foreach(name IN LISTS names)
    target_sources(${target} PRIVATE ${ZLANE_KERNEL_DIR}/${name}.embedded.cpp)
    string(APPEND declarations "extern const detail::Kernel ${name};\n")
  endforeach()
  file(CONFIGURE OUTPUT ${ZLANE_KERNEL_DIR}/kernel_list.hpp CONTENT [[
#pragma once
#include "runtime/kernel.hpp"
namespace zlane::kernels {
${declarations}inline constexpr const detail::Kernel* all[] = {&${addresses}};
}
]])
endfunction()
