foreach(name like_zstd safety limits own range self)
  add_test(NAME cli-${name} COMMAND ${CMAKE_CURRENT_LIST_DIR}/${name}_test.sh $<TARGET_FILE:zlane-cli>)
  set_tests_properties(cli-${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()

# Only Windows expands wildcards in the command, but the code is portable, so it is tested everywhere.
target_sources(zlane-tests PRIVATE ${CMAKE_CURRENT_LIST_DIR}/wildcards_test.cpp ${PROJECT_SOURCE_DIR}/cli/wildcards.cpp)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/wildcards_test.cpp ${PROJECT_SOURCE_DIR}/cli/wildcards.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
