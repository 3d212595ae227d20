# `cmake --install`: the library, its headers, files for find_package and pkg-config, and the programs.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/zlane)

install(TARGETS zlane EXPORT zlane-targets)
if(NOT ZLANE_WITH_VULKAN)
  set(without_vulkan PATTERN vulkan.hpp EXCLUDE)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/zlane TYPE INCLUDE ${without_vulkan})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/zlane)
install(EXPORT zlane-targets NAMESPACE zlane:: DESTINATION ${package_dir})

configure_package_config_file(cmake/zlane-config.cmake.in zlane-config.cmake
                              INSTALL_DESTINATION ${package_dir} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(zlane-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/zlane-config.cmake ${PROJECT_BINARY_DIR}/zlane-config-version.cmake
        DESTINATION ${package_dir})

# Its paths start from the file itself, so that an installation can be moved.
file(RELATIVE_PATH include_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(BUILD_SHARED_LIBS)
  set(pc_definitions -DZLANE_SHARED)
else()
  set(libraries ${CMAKE_DL_LIBS} ${ZLANE_CXX_RUNTIME})
  list(TRANSFORM libraries PREPEND -l)
  string(JOIN " " pc_libraries ${CMAKE_THREAD_LIBS_INIT} ${libraries})
endif()
configure_file(cmake/zlane.pc.in zlane.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/zlane.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(program zlane-cli zlane-bench)
  if(TARGET ${program})
    install(TARGETS ${program} COMPONENT ${program})
    if(BUILD_SHARED_LIBS)
      set_property(TARGET ${program} APPEND PROPERTY INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${lib_from_bin})
    endif()
  endif()
endforeach()
