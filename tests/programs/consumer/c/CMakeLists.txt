# A project that has no C++ compiler enabled.
cmake_minimum_required(VERSION 3.22)
project(consumer C)
find_package(zlane REQUIRED)
add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE zlane::zlane)
