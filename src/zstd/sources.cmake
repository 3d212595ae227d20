# The decoder's kernels and host code, for ../CMakeLists.txt.
foreach(kernel find_shortcuts count_blocks index_blocks parse_sections trace_tables queue_blocks place_blocks
               schedule_frames list_segments resolve_segments hash_parts verify_frames report_items)
  zlane_kernel(zstd/kernels/${kernel}.h THREADS 128 SETS decoding)
endforeach()
set(entropy CROWDS_SHARED_MEMORY SETS decoding)
zlane_kernel(zstd/kernels/decode_literals.h THREADS 32 ${entropy})
zlane_kernel(zstd/kernels/decode_long_literals.h THREADS 128 ${entropy})
zlane_kernel(zstd/kernels/decode_long_sequences.h THREADS 128 ${entropy})
zlane_kernel(zstd/kernels/decode_sequences.h THREADS 96 VARIANT large MACROS SMALL_TABLES=0 ${entropy})
zlane_kernel(zstd/kernels/decode_sequences.h THREADS 96 VARIANT small MACROS SMALL_TABLES=1 ${entropy})
foreach(kernel execute_by_waves expand_segments)
  zlane_kernel(zstd/kernels/${kernel}.h THREADS 128 VARIANT plain MACROS WITH_HISTORY=0 SETS executing_plain)
  zlane_kernel(zstd/kernels/${kernel}.h THREADS 128 VARIANT preset MACROS WITH_HISTORY=1 SETS executing_preset)
endforeach()
zlane_kernel(zstd/kernels/execute_by_groups.h THREADS 256 VARIANT plain MACROS WITH_HISTORY=0 SETS executing_plain)
zlane_kernel(zstd/kernels/execute_by_groups.h THREADS 256 VARIANT preset MACROS WITH_HISTORY=1 SETS executing_preset)
foreach(kernel find_demands cut_slice hash_slice close_slice)
  zlane_kernel(zstd/kernels/slices/${kernel}.h THREADS 128 SETS slicing)
endforeach()

set(zstd_sources
  zstd/budget.cpp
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
  zstd/presets.cpp
  zstd/slices.cpp)
