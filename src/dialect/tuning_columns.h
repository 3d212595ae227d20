// The columns of tuning.hpp that kernels read, as TUNING(column).
//
// The includer defines:
//   COLUMN(id, column, placeholder)  what to make of a row. `id` is its constant_id, and `placeholder` is a
//                                    value for tools that read the SPIR-V before it has been specialised.
COLUMN(32, patience, 48)
COLUMN(33, literal_blocks, 8)
COLUMN(34, sequence_blocks, 32)
COLUMN(35, small_sequence_blocks, 32)
COLUMN(36, sequence_shared_bytes, 32768)
COLUMN(37, execute_rows, 8)
COLUMN(38, slab_bytes, 8192)
COLUMN(39, hand_over_bytes, 32768)
COLUMN(40, in_order_speedup, 3)
COLUMN(41, sort_words, 88)
COLUMN(42, sort_narrow_rows, 48)
COLUMN(43, sort_wide_rows, 32)
COLUMN(44, sort_scarce_rows, 22)
COLUMN(45, sort_waves, 8)
COLUMN(46, unticketed_tiles, 512)
COLUMN(47, tiles_ahead, 160)
COLUMN(48, pairs_stores, 1)
