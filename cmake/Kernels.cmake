# zlane_kernel(FILE THREADS n [VARIANT name MACROS MACRO=VALUE... [CONSTANTS NAME=NUMBER...]] [SETS name...])
#   Compiles a kernel for each GPU backend, and embeds it as zlane::kernels::<file name>, or <file name>_<variant>.
#   THREADS is its group's size, which the simulator's build checks against the source. A set is what one call
#   of `prepare` builds, and is zlane::kernels::sets::<name>.
#   Up to two CONSTANTS are macros too, except on Vulkan. There they are specialisation constants, and variants
#   that differ only in them share one module.
# zlane_link_kernels(TARGET)
#   Adds them all to a target, with the header kernel_list.hpp, which declares the kernels and the sets.
set(ZLANE_KERNEL_DIR ${PROJECT_BINARY_DIR}/kernels)
file(MAKE_DIRECTORY ${ZLANE_KERNEL_DIR}/vulkan)

# Further arguments go to glslang.
function(zlane_compile_spirv name source output)
  cmake_path(REPLACE_EXTENSION output comp OUTPUT_VARIABLE unit)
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
            ${ARGN} -o ${output} ${unit}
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

set(ZLANE_RUN_PYTHON ${ZLANE_LOWERING_PYTHON} -X pycache_prefix=${ZLANE_KERNEL_DIR}/python -m)
file(GLOB ZLANE_LOWERING ${PROJECT_SOURCE_DIR}/tools/lowering/*.py)
set(ZLANE_DXIL_INPUTS ${PROJECT_SOURCE_DIR}/tools/lowering/dxil.py ${PROJECT_SOURCE_DIR}/src/dialect/tuning.hpp
                      ${PROJECT_SOURCE_DIR}/src/dialect/tuning_columns.h)

# Writes ${stem}.wgsl and ${stem}.facts.
function(zlane_compile_wgsl name stem)
  file(GLOB prelude ${PROJECT_SOURCE_DIR}/src/dialect/wgsl/*.wgsl)
  add_custom_command(
    OUTPUT ${stem}.wgsl ${stem}.facts
    COMMAND ${ZLANE_RUN_PYTHON} lowering ${stem}.spv ${stem} --spirv-dis ${ZLANE_SPIRV_DIS}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tools
    DEPENDS ${stem}.spv ${ZLANE_LOWERING} ${prelude}
    COMMENT "Lowering ${name} to WGSL"
    VERBATIM)
endfunction()

# Writes ${stem}.hlsl, and a file of DXIL for each build. `result` gets the list of those.
function(zlane_compile_dxil name stem result)
  file(GLOB prelude ${PROJECT_SOURCE_DIR}/src/dialect/hlsl/*.hlsl)
  list(TRANSFORM ZLANE_D3D12_BUILDS REPLACE ".+" "${stem}.\\0.dxil" OUTPUT_VARIABLE outputs)
  add_custom_command(
    OUTPUT ${stem}.hlsl ${outputs}
    COMMAND ${ZLANE_RUN_PYTHON} lowering ${stem}.spv ${stem} --spirv-dis ${ZLANE_SPIRV_DIS} --hlsl
    COMMAND ${ZLANE_RUN_PYTHON} lowering.dxil kernel ${stem} ${ZLANE_D3D12_BUILDS} --dxc ${ZLANE_DXC}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tools
    DEPENDS ${stem}.spv ${ZLANE_LOWERING} ${ZLANE_DXIL_INPUTS} ${prelude} ${ZLANE_DXC}
    COMMENT "Compiling ${name} to DXIL"
    VERBATIM)
  set(${result} ${outputs} PARENT_SCOPE)
endfunction()

# Adds d3d12_builds.hpp, which lists those builds, to a target.
function(zlane_list_d3d12_builds target)
  set(output ${ZLANE_KERNEL_DIR}/d3d12_builds.hpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${ZLANE_RUN_PYTHON} lowering.dxil table ${output} ${ZLANE_D3D12_BUILDS}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tools
    DEPENDS ${ZLANE_DXIL_INPUTS}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

# Compiles a kernel for Vulkan, without names, unless an earlier one has the same source. `owner` gets the name
# of the first that has.
function(zlane_compile_for_vulkan name source constants owner)
  set(id 4)  # Kernel::variant has the values.
  foreach(constant IN LISTS constants)
    string(REGEX REPLACE "=.*" "" constant ${constant})
    string(PREPEND source "layout(constant_id = ${id}) const uint ${constant} = 0;\n")
    math(EXPR id "${id} + 1")
  endforeach()
  string(MD5 key "${source}")
  get_property(first GLOBAL PROPERTY ZLANE_SPIRV_OWNER_${key})
  if(NOT first)
    set(first ${name})
    set_property(GLOBAL PROPERTY ZLANE_SPIRV_OWNER_${key} ${name})
    zlane_compile_spirv(${name} "${source}" ${ZLANE_KERNEL_DIR}/vulkan/${name}.spv -g0)
  endif()
  set(${owner} ${first} PARENT_SCOPE)
endfunction()

# Puts a #define before `text` for each further argument, which is MACRO=VALUE.
function(zlane_define_macros text)
  foreach(macro IN LISTS ARGN)
    string(REPLACE "=" " " macro ${macro})
    string(PREPEND ${text} "#define ${macro}\n")
  endforeach()
  set(${text} "${${text}}" PARENT_SCOPE)
endfunction()

function(zlane_kernel file)
  cmake_parse_arguments(PARSE_ARGV 1 kernel "CROWDS_SHARED_MEMORY" "THREADS;VARIANT" "MACROS;CONSTANTS;SETS")
  cmake_path(GET file STEM entry)
  string(JOIN _ name ${entry} ${kernel_VARIANT})
  set(source "#include \"${file}\"")
  zlane_define_macros(source ${kernel_MACROS})

  set(stem ${ZLANE_KERNEL_DIR}/${name})
  set(images)
  set(inputs)
  if(ZLANE_WITH_VULKAN)
    zlane_compile_for_vulkan(${name} "${source}" "${kernel_CONSTANTS}" owner)
    list(TRANSFORM kernel_CONSTANTS REPLACE ".*=" "" OUTPUT_VARIABLE values)
    list(JOIN values , values)
    list(APPEND images -DSPIRV=${ZLANE_KERNEL_DIR}/vulkan/${owner}.spv -DSPIRV_OWNER=${owner} -DVARIANT=${values})
    list(APPEND inputs ${ZLANE_KERNEL_DIR}/vulkan/${owner}.spv)
  endif()
  zlane_define_macros(source ${kernel_CONSTANTS})
  if(ZLANE_WITH_WEBGPU OR ZLANE_WITH_D3D12)  # The lowering needs the names.
    zlane_compile_spirv(${name} "${source}" ${stem}.spv)
  endif()
  if(ZLANE_WITH_WEBGPU)
    zlane_compile_wgsl(${name} ${stem})
    list(APPEND images -DWGSL=${stem}.wgsl -DFACTS=${stem}.facts)
    list(APPEND inputs ${stem}.wgsl ${stem}.facts)
  endif()
  if(ZLANE_WITH_D3D12)
    zlane_compile_dxil(${name} ${stem} dxil)
    list(JOIN ZLANE_D3D12_BUILDS , builds)
    list(APPEND images -DDXIL=${stem} -DBUILDS=${builds})
    list(APPEND inputs ${dxil})
  endif()
  if(ZLANE_WITH_CUDA)
    zlane_compile_fatbin(${name} "${source}" ${stem}.fatbin)
    list(APPEND images -DFATBIN=${stem}.fatbin)
    list(APPEND inputs ${stem}.fatbin)
  endif()
  add_custom_command(
    OUTPUT ${stem}.embedded.cpp
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DENTRY=${entry} -DTHREADS=${kernel_THREADS} ${images}
            -DCROWDS=$<BOOL:${kernel_CROWDS_SHARED_MEMORY}>
            -DOUTPUT=${stem}.embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${inputs} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    COMMENT "Embedding ${name}"
    VERBATIM)
  set_property(GLOBAL APPEND PROPERTY ZLANE_KERNELS ${name})
  set_property(GLOBAL PROPERTY ZLANE_KERNEL_SOURCE_${name} "${source}")
  set_property(GLOBAL PROPERTY ZLANE_KERNEL_THREADS_${name} ${kernel_THREADS})
  foreach(set IN LISTS kernel_SETS)
    set_property(GLOBAL APPEND PROPERTY ZLANE_KERNEL_SETS ${set})
    set_property(GLOBAL APPEND PROPERTY ZLANE_KERNEL_SET_${set} ${name})
  endforeach()
endfunction()

function(zlane_link_kernels target)
  get_property(names GLOBAL PROPERTY ZLANE_KERNELS)
  set(declarations)
  list(JOIN names ", &" addresses)
  foreach(name IN LISTS names)
    target_sources(${target} PRIVATE ${ZLANE_KERNEL_DIR}/${name}.embedded.cpp)
    string(APPEND declarations "extern const detail::Kernel ${name};\n")
  endforeach()

  get_property(sets GLOBAL PROPERTY ZLANE_KERNEL_SETS)
  list(REMOVE_DUPLICATES sets)
  set(set_definitions)
  foreach(set IN LISTS sets)
    get_property(members GLOBAL PROPERTY ZLANE_KERNEL_SET_${set})
    list(JOIN members ", &kernels::" members)
    string(APPEND set_definitions "inline constexpr const detail::Kernel* ${set}[] = {&kernels::${members}};\n")
  endforeach()
  file(CONFIGURE OUTPUT ${ZLANE_KERNEL_DIR}/kernel_list.hpp CONTENT [[
#pragma once
#include "runtime/kernel.hpp"
namespace zlane::kernels {
${declarations}inline constexpr const detail::Kernel* all[] = {&${addresses}};
namespace sets {
${set_definitions}}
}
]])
endfunction()

# Writes wgsl_prelude.hpp, with each file of src/dialect/wgsl as zlane::wgsl::<file name>.
function(zlane_embed_wgsl_prelude)
  file(GLOB files ${PROJECT_SOURCE_DIR}/src/dialect/wgsl/*.wgsl)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(definitions)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    string(REPLACE "0x0d," "" bytes "${bytes}")  # Git may have checked it out with Windows's line ends.
    string(APPEND definitions "inline constexpr std::uint8_t ${name}[] = {${bytes}};\n")
  endforeach()
  file(CONFIGURE OUTPUT ${ZLANE_KERNEL_DIR}/wgsl_prelude.hpp CONTENT [[
#pragma once
#include <cstdint>
namespace zlane::wgsl {
${definitions}}
]])
endfunction()
