# `cmake --install`: the library, its headers, a package for find_package(zlane), and the programs.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/zlane)

install(TARGETS zlane EXPORT zlane-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/zlane TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(EXPORT zlane-targets NAMESPACE zlane:: DESTINATION ${package_dir})

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/zlane-config.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/zlane-targets.cmake)
]])
write_basic_package_version_file(${PROJECT_BINARY_DIR}/zlane-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/zlane-config.cmake ${PROJECT_BINARY_DIR}/zlane-config-version.cmake
        DESTINATION ${package_dir})

foreach(program zlane-cli zlane-bench)
  if(TARGET ${program})
    install(TARGETS ${program})
  endif()
endforeach()
