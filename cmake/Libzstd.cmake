# libzstd, for the tests, the benchmark and one example only: the target zlane-libzstd, if it is found.
find_path(ZLANE_ZSTD_INCLUDE zstd.h)
find_library(ZLANE_ZSTD_LIBRARY zstd)
if(ZLANE_ZSTD_INCLUDE AND ZLANE_ZSTD_LIBRARY)
  add_library(zlane-libzstd UNKNOWN IMPORTED)
  set_target_properties(zlane-libzstd PROPERTIES
    IMPORTED_LOCATION ${ZLANE_ZSTD_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${ZLANE_ZSTD_INCLUDE})
endif()
