set(zstd_tests
  zstd/damage_test.cpp
  zstd/handmade_test.cpp
  zstd/manifest_test.cpp
  zstd/one_call_test.cpp
  zstd/recorded_test.cpp
  zstd/round_trip_test.cpp)
