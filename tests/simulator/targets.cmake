# The target zlane-simulator.
if(NOT ZLANE_BUILD_SIMULATOR)
  add_library(zlane-simulator OBJECT simulator/absent.cpp)
  return()
endif()

set(Boost_USE_STATIC_LIBS ON)  # So that the tests can be copied to a machine with a GPU.
find_package(Boost REQUIRED COMPONENTS context)

# Every kernel again, as host C++. Kernels reuse type names, so each gets the dialect in a namespace of its own.
add_library(zlane-simulator OBJECT simulator/fiber.cpp simulator/machine.cpp simulator/simulator.cpp)
get_property(names GLOBAL PROPERTY ZLANE_KERNELS)
foreach(name IN LISTS names)
  get_property(source GLOBAL PROPERTY ZLANE_KERNEL_SOURCE_${name})
  get_property(threads GLOBAL PROPERTY ZLANE_KERNEL_THREADS_${name})
  file(CONFIGURE OUTPUT ${ZLANE_KERNEL_DIR}/${name}.simulated.cpp CONTENT [[
#define dialect ${name}_dialect
#define KERNEL_NAME "${name}"
#define LISTED_THREADS ${threads}
#include "simulator/prelude.hpp"
namespace zlane::dialect {
${source}
}
]])
  target_sources(zlane-simulator PRIVATE ${ZLANE_KERNEL_DIR}/${name}.simulated.cpp)
endforeach()
target_compile_options(zlane-simulator PRIVATE -O2 -UNDEBUG)
target_link_libraries(zlane-simulator PUBLIC Boost::context)

target_sources(zlane-tests PRIVATE simulator/simulator_test.cpp)
set_source_files_properties(simulator/simulator_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
