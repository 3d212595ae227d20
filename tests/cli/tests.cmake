foreach(name like_zstd safety own)
  add_test(NAME cli-${name} COMMAND ${CMAKE_CURRENT_LIST_DIR}/${name}_test.sh $<TARGET_FILE:zlane-cli>)
  set_tests_properties(cli-${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
