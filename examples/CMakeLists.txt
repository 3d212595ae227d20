function(zlane_example name)
  file(GLOB source ${name}.c ${name}.cpp)
  add_executable(zlane-${name} ${source})
  zlane_configure(zlane-${name})
  target_link_libraries(zlane-${name} PRIVATE zlane::zlane ${ARGN})
  set_target_properties(zlane-${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endfunction()

zlane_example(decompress)
zlane_example(decompress_c)
zlane_example(cull_and_sort)

if(ZLANE_WITH_CUDA)
  zlane_example(cuda_graph CUDA::cudart_static)
endif()

if(ZLANE_WITH_VULKAN)
  find_package(Vulkan REQUIRED)  # An engine links the loader. zlane does not.
  add_library(zlane-engine STATIC engine.cpp)
  zlane_configure(zlane-engine)
  target_link_libraries(zlane-engine PUBLIC zlane::zlane Vulkan::Vulkan)
  target_include_directories(zlane-engine PUBLIC .)
  # Vulkan's structures are written with their zeroes left out.
  target_compile_options(zlane-engine PUBLIC $<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-missing-field-initializers>)
  zlane_example(ktx2_load zlane-engine)
  include(${PROJECT_SOURCE_DIR}/cmake/Libzstd.cmake)
  if(TARGET zlane-libzstd)  # For its packer.
    zlane_example(asset_streamer zlane-engine zlane-libzstd)
  endif()
endif()

if(ZLANE_WITH_D3D12)
  zlane_example(bc7_load d3d12)
endif()
