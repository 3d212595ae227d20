# The extension module, and the package around it as the install component `python`.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)  # Keeps nanobind's own sources from the linter.
nanobind_add_module(zlane-python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN zlane
  src/arrays.cpp src/chunked.cpp src/decoding.cpp src/exchange.cpp src/gil.cpp src/loading.cpp
  src/module.cpp src/primitives.cpp src/seeking.cpp)
zlane_configure(zlane-python)
target_link_libraries(zlane-python PRIVATE zlane::zlane)
# As one file, so that nanobind's headers are compiled and linted once.
set_target_properties(zlane-python PROPERTIES OUTPUT_NAME _native UNITY_BUILD ON EXPORT_COMPILE_COMMANDS ON)

install(TARGETS zlane-python DESTINATION zlane COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY zlane DESTINATION . COMPONENT python EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)
