# zlane.wasm: the library with no JavaScript of Emscripten's. web/src has all that it imports.
add_executable(zlane-web wasm/decoding.cpp wasm/module.cpp wasm/primitives.cpp)
zlane_configure(zlane-web)
target_link_libraries(zlane-web PRIVATE zlane::zlane)
set_target_properties(zlane-web zlane-objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 0
                                                         POSITION_INDEPENDENT_CODE OFF)
set_target_properties(zlane-web PROPERTIES OUTPUT_NAME zlane SUFFIX .wasm)
# The objects are optimised already. Linking them with -O0 takes the system libraries that come with Emscripten,
# where other levels would first spend minutes on building their own.
target_link_options(zlane-web PRIVATE -O0 --no-entry -Wl,--strip-all -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH
                                      -sMAXIMUM_MEMORY=2GB -sSTACK_SIZE=1MB -sERROR_ON_UNDEFINED_SYMBOLS=0
                                      -sWARN_ON_UNDEFINED_SYMBOLS=0)
