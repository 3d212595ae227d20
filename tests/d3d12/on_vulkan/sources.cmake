# Included by src/CMakeLists.txt in the preset hlsl-on-vulkan, in place of the Direct3D 12 backend's own sources.
find_package(Vulkan REQUIRED)
set(stand_in ${CMAKE_CURRENT_LIST_DIR}/backend.cpp ${CMAKE_CURRENT_LIST_DIR}/host.cpp)
target_sources(zlane-objects PRIVATE ${stand_in})
# Vulkan's structures are written with their zeroes left out.
set_source_files_properties(${stand_in} PROPERTIES COMPILE_OPTIONS -Wno-missing-field-initializers)
link_libraries(${Vulkan_LIBRARY})
target_link_libraries(zlane-objects PUBLIC ${Vulkan_LIBRARY})
