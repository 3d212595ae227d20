# The loader's kernels and host code, for ../CMakeLists.txt.
zlane_kernel(loader/kernels/move_ranges.h THREADS 128)
zlane_kernel(loader/kernels/survey_items.h THREADS 128)

set(loader_sources
  loader/assets/asset_loader.cpp
  loader/assets/pace.cpp
  loader/assets/reader.cpp
  loader/assets/schedule.cpp
  loader/assets/step.cpp
  loader/bundle.cpp
  loader/decompress.cpp
  loader/deliver.cpp
  loader/feeder.cpp
  loader/file.cpp
  loader/inputs.cpp
  loader/job.cpp
  loader/loader.cpp
  loader/long_item.cpp
  loader/output.cpp
  loader/relay.cpp
  loader/seeking/audit.cpp
  loader/seeking/frame_loader.cpp
  loader/seeking/headers.cpp
  loader/seeking/passage.cpp
  loader/seeking/range_reader.cpp
  loader/seeking/readable.cpp
  loader/seeking/seek_table.cpp
  loader/seeking/seeker.cpp
  loader/sizing.cpp
  loader/staging.cpp
  loader/stream/block_reader.cpp
  loader/stream/conveyor.cpp
  loader/stream/frame_state.cpp
  loader/stream/piece.cpp
  loader/stream/piece_decoder.cpp
  loader/stream/stream.cpp
  loader/stream/stream_decoder.cpp
  loader/stream/verifier.cpp)
