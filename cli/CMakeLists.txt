find_package(CLI11 2 REQUIRED)

add_executable(zlane-cli devices.cpp files.cpp main.cpp options.cpp)
zlane_configure(zlane-cli)
target_link_libraries(zlane-cli PRIVATE zlane::zlane CLI11::CLI11)
set_target_properties(zlane-cli PROPERTIES OUTPUT_NAME zlane)
