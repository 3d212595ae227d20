set(arrays_tests
  arrays/boxes_test.cpp
  arrays/chunks_test.cpp
  arrays/read_test.cpp
  arrays/unshuffle_test.cpp
  arrays/writers.cpp)
