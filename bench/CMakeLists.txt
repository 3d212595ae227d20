find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/Libzstd.cmake)
if(NOT TARGET zlane-libzstd)
  message(FATAL_ERROR "zlane-bench needs libzstd to compress its workloads")
endif()

set(primitives_suite primitives/jobs.cpp primitives/run_zlane.cpp primitives/suite.cpp)
set(zstd_suite zstd/device_batch.cpp zstd/run_libzstd.cpp zstd/run_zlane.cpp zstd/suite.cpp zstd/workloads.cpp)
add_executable(zlane-bench main.cpp preparation.cpp report.cpp timing.cpp ${primitives_suite} ${zstd_suite})
zlane_configure(zlane-bench)
target_include_directories(zlane-bench PRIVATE .)
target_link_libraries(zlane-bench PRIVATE zlane::zlane zlane-libzstd CLI11::CLI11 nlohmann_json::nlohmann_json)
# The standard headers take most of the time to compile and lint a file, so each suite is compiled as one.
set_target_properties(zlane-bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${primitives_suite} PROPERTIES UNITY_GROUP primitives)
set_source_files_properties(${zstd_suite} PROPERTIES UNITY_GROUP zstd)

add_executable(zlane-bench-loading loading/main.cpp timing.cpp)
zlane_configure(zlane-bench-loading)
target_include_directories(zlane-bench-loading PRIVATE .)
target_link_libraries(zlane-bench-loading PRIVATE
  zlane::zlane zlane-libzstd CLI11::CLI11 nlohmann_json::nlohmann_json)

if(ZLANE_WITH_CUDA)
  set(ZLANE_CUB_INCLUDE "" CACHE PATH "The folder that holds cub/, for another CUB than the toolkit's")
  # Two files need nvcc, which is not worth making CUDA a language of the project.
  zlane_cuda_flags(flags)
  if(ZLANE_CUB_INCLUDE)
    list(APPEND flags -I${ZLANE_CUB_INCLUDE})
  endif()
  foreach(name cub_calls cub_sorts)
    add_custom_command(
      OUTPUT ${name}.o
      COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -c -O2 ${flags} -Xcompiler=-fPIC -o ${name}.o
              ${CMAKE_CURRENT_SOURCE_DIR}/primitives/${name}.cu
      DEPENDS primitives/${name}.cu primitives/cub_calls.hpp
      VERBATIM)
  endforeach()
  target_sources(zlane-bench PRIVATE primitives/run_cub.cpp cub_calls.o cub_sorts.o)
  target_compile_definitions(zlane-bench PRIVATE ZLANE_WITH_CUB)
  target_link_libraries(zlane-bench PRIVATE CUDA::cudart_static)
  find_package(nvcomp QUIET)
endif()
if(nvcomp_FOUND)
  message(STATUS "zlane: benchmark against nvCOMP ${nvcomp_VERSION}")
  target_sources(zlane-bench PRIVATE zstd/run_nvcomp.cpp)
  target_compile_definitions(zlane-bench PRIVATE ZLANE_WITH_NVCOMP)
  target_link_libraries(zlane-bench PRIVATE nvcomp::nvcomp)
else()
  message(STATUS "zlane: benchmark without nvCOMP (add its folder to CMAKE_PREFIX_PATH)")
endif()
