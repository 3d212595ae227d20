# The decoder's kernels and host code, for ../CMakeLists.txt.
zlane_kernel(zstd/kernels/find_shortcuts.h)
zlane_kernel(zstd/kernels/count_blocks.h)
zlane_kernel(zstd/kernels/index_blocks.h)
zlane_kernel(zstd/kernels/parse_sections.h)
zlane_kernel(zstd/kernels/link_tables.h)
zlane_kernel(zstd/kernels/queue_blocks.h)
zlane_kernel(zstd/kernels/decode_sequences.h large SMALL_TABLES=0)
zlane_kernel(zstd/kernels/decode_sequences.h small SMALL_TABLES=1)
zlane_kernel(zstd/kernels/decode_literals.h)
zlane_kernel(zstd/kernels/place_blocks.h)
zlane_kernel(zstd/kernels/schedule_frames.h)
zlane_kernel(zstd/kernels/list_segments.h)
foreach(kernel execute_frames execute_rounds expand_segments)
  zlane_kernel(zstd/kernels/${kernel}.h plain WITH_HISTORY=0)
  zlane_kernel(zstd/kernels/${kernel}.h preset WITH_HISTORY=1)
endforeach()
zlane_kernel(zstd/kernels/resolve_segments.h)
zlane_kernel(zstd/kernels/verify_frames.h)
zlane_kernel(zstd/kernels/report_items.h)

set(zstd_sources
  zstd/cpu/batch.cpp
  zstd/cpu/block_writer.cpp
  zstd/cpu/checksum.cpp
  zstd/cpu/crew.cpp
  zstd/cpu/fse_table.cpp
  zstd/cpu/huffman_table.cpp
  zstd/cpu/item_decoder.cpp
  zstd/cpu/literal_decoder.cpp
  zstd/cpu/script.cpp
  zstd/cpu/sequence_decoder.cpp
  zstd/decode.cpp
  zstd/dictionary.cpp
  zstd/frames.cpp
  zstd/limits.cpp
  zstd/messages.cpp
  zstd/pipeline.cpp
  zstd/presets.cpp)
