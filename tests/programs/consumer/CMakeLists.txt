# A project that gets zlane in any of CMake's three ways.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)
add_compile_options(-fno-exceptions -fno-rtti)  # As many engines do.
set(before "${CMAKE_CXX_FLAGS};${CMAKE_BUILD_TYPE};${CMAKE_CXX_STANDARD};${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(zlane GIT_REPOSITORY ${FROM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(zlane)
elseif(FROM_FOLDER)
  add_subdirectory(${FROM_FOLDER} _deps/zlane-build)
else()
  find_package(zlane REQUIRED ${COMPONENTS})
endif()

if(NOT before STREQUAL "${CMAKE_CXX_FLAGS};${CMAKE_BUILD_TYPE};${CMAKE_CXX_STANDARD};${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  message(FATAL_ERROR "zlane changed a setting of this project")
endif()
foreach(target zlane-cli zlane-tests zlane-bench zlane-decompress)
  if(TARGET ${target})
    message(FATAL_ERROR "zlane added ${target}")
  endif()
endforeach()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE zlane::zlane)
file(WRITE ${PROJECT_BINARY_DIR}/standard.cpp "static_assert(__cplusplus == 201703L);")
target_sources(consumer PRIVATE ${PROJECT_BINARY_DIR}/standard.cpp)
set_target_properties(consumer PROPERTIES CXX_STANDARD 14)  # zlane raises it to what its headers need, and no more.
