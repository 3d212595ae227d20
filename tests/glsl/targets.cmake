# <zlane/scans.glsl>, in a shader that the embedding tests hold.
set(scans_spirv ${CMAKE_CURRENT_BINARY_DIR}/glsl/scans.spv.inc)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/glsl)
add_custom_command(
  OUTPUT ${scans_spirv}
  COMMAND ${ZLANE_GLSLANG} --quiet --target-env vulkan1.2 -I${PROJECT_SOURCE_DIR}/include -x -o ${scans_spirv}
          ${CMAKE_CURRENT_SOURCE_DIR}/glsl/scans.comp
  DEPENDS glsl/scans.comp ${PROJECT_SOURCE_DIR}/include/zlane/scans.glsl
  VERBATIM)
target_sources(zlane-embedding-tests PRIVATE glsl/scans_test.cpp ${scans_spirv})
target_include_directories(zlane-embedding-tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/glsl)
foreach(bits 128 256 512)  # Lavapipe's waves have a lane for each 32. Other drivers ignore it.
  zlane_embedding_test(glsl-scans-${bits} GlslScans.*)
  set_tests_properties(glsl-scans-${bits} PROPERTIES ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=${bits})
endforeach()
