# A project that gets zlane in any of CMake's three ways.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)
add_compile_options(-fno-exceptions -fno-rtti)  # As many engines do.
set(before "${CMAKE_CXX_FLAGS};${CMAKE_BUILD_TYPE};${CMAKE_CXX_STANDARD};${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

if(WITHOUT_CXX20)  # Stands for an older compiler.
  list(FILTER CMAKE_CXX_COMPILE_FEATURES EXCLUDE REGEX "cxx_std_2")
endif()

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

# expect_standard(ASKED GOT): a target whose CXX_STANDARD is ASKED, or is not set, has GOT as its __cplusplus.
function(expect_standard asked got)
  file(CONFIGURE OUTPUT standard-${asked}.cpp CONTENT "static_assert(__cplusplus == ${got});")
  add_library(standard-${asked} OBJECT ${PROJECT_BINARY_DIR}/standard-${asked}.cpp)
  target_link_libraries(standard-${asked} PRIVATE zlane::zlane)
  if(NOT asked STREQUAL none)
    set_target_properties(standard-${asked} PROPERTIES CXX_STANDARD ${asked})
  endif()
endfunction()

expect_standard(17 201703)
if(WITHOUT_CXX20)
  expect_standard(14 201703)
else()
  expect_standard(none 202002)
  expect_standard(14 202002)
endif()
