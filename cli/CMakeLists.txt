find_package(CLI11 2.1 REQUIRED)
find_package(Threads REQUIRED)

set(system_source system_posix.cpp)
if(WIN32)
  set(system_source system_windows.cpp)
endif()
add_executable(zlane-cli
  console.cpp
  decode_files.cpp
  destinations.cpp
  devices.cpp
  file.cpp
  formats.cpp
  frame_reader.cpp
  inputs.cpp
  list_files.cpp
  main.cpp
  options.cpp
  output.cpp
  range_file.cpp
  read_ahead.cpp
  sample_frames.cpp
  self_test.cpp
  short_flags.cpp
  small_files.cpp
  stream_file.cpp
  ${system_source}
  test_file.cpp
  text.cpp
  wildcards.cpp)
zlane_configure(zlane-cli)
target_compile_definitions(zlane-cli PRIVATE
  ZLANE_BUILT_FOR="${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR}, ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_libraries(zlane-cli PRIVATE zlane::zlane CLI11::CLI11 Threads::Threads)
# The standard headers take most of the time to compile and lint each file.
set_target_properties(zlane-cli PROPERTIES OUTPUT_NAME zlane UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(options.cpp ${system_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

install(FILES zlane.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME zlane)
