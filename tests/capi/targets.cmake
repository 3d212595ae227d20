# The C API from C, on each device. ../programs/subproject_test.sh has the tests that need a shared library.
add_executable(zlane-c-test capi/api_test.c)
zlane_configure(zlane-c-test)
target_link_libraries(zlane-c-test PRIVATE zlane::zlane zlane-libzstd)
add_test(NAME c-api-cpu COMMAND zlane-c-test cpu)
foreach(device cuda vulkan)
  add_test(NAME c-api-${device} COMMAND zlane-c-test ${device})
  set_tests_properties(c-api-${device} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
