set(arrays_tests)
