# The decoder's kernels and host code, for ../CMakeLists.txt.
zlane_kernel(zstd/kernels/count_blocks.h)
zlane_kernel(zstd/kernels/index_blocks.h)
zlane_kernel(zstd/kernels/parse_sections.h)
zlane_kernel(zstd/kernels/link_tables.h)
zlane_kernel(zstd/kernels/queue_blocks.h)
zlane_kernel(zstd/kernels/decode_sequences.h)
zlane_kernel(zstd/kernels/decode_literals.h)
zlane_kernel(zstd/kernels/place_blocks.h)
zlane_kernel(zstd/kernels/schedule_frames.h)
zlane_kernel(zstd/kernels/execute_frames.h)
zlane_kernel(zstd/kernels/expand_segments.h)
zlane_kernel(zstd/kernels/resolve_segments.h)
zlane_kernel(zstd/kernels/verify_frames.h)
zlane_kernel(zstd/kernels/report_items.h)

set(zstd_sources
  zstd/cpu/batch.cpp
  zstd/cpu/block_decoder.cpp
  zstd/cpu/checksum.cpp
  zstd/cpu/item_decoder.cpp
  zstd/decode.cpp
  zstd/decompress.cpp
  zstd/limits.cpp
  zstd/messages.cpp
  zstd/pipeline.cpp
  zstd/survey.cpp)
