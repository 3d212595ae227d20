# `cpack`: the library and the command, as a .tar.gz and on Linux as a .deb.
set(CPACK_GENERATOR TGZ)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME zlane-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The zlane project" CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION "A library and a command that decode Zstandard through Vulkan, CUDA or the CPU,
with prefix sums, radix sort, compaction and fill.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
# Not zlane-bench, which links whichever peers this machine has.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} zlane Unspecified /)
if(TARGET zlane-cli)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} zlane zlane-cli /)
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(ZLANE_WITH_VULKAN)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libvulkan1)  # It is opened at run time.
endif()
include(CPack)
