# Chunked arrays, and the two primitives that only they use, for ../CMakeLists.txt.
zlane_kernel(primitives/boxes/copy_boxes.h THREADS 256 SETS boxes)
zlane_kernel(primitives/unshuffle/unshuffle_bits.h THREADS 256 SETS unshuffle)
zlane_kernel(primitives/unshuffle/unshuffle_bytes.h THREADS 256 SETS unshuffle)
zlane_kernel(primitives/unshuffle/unshuffle_texture.h THREADS 256)

set(arrays_sources
  arrays/bitshuffle.cpp
  arrays/blosc.cpp
  arrays/checksums.cpp
  arrays/chunk_batch.cpp
  arrays/gather.cpp
  arrays/grid.cpp
  arrays/pass.cpp
  arrays/read.cpp
  arrays/recipe.cpp
  arrays/steps.cpp
  primitives/boxes/boxes.cpp
  primitives/boxes/cpu.cpp
  primitives/unshuffle/cpu.cpp
  primitives/unshuffle/textures.cpp
  primitives/unshuffle/unshuffle.cpp)
