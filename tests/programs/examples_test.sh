#!/usr/bin/env bash
# examples_test.sh FOLDER: the examples, on each API that has a device. They check their own results.
examples=$(realpath "$1")
textures=${ZLANE_TEST_DATA:-}/ktx2
uastc=$textures/ktx_document_uastc_rdo4_zstd5.ktx2
cube=$textures/pisa_diffuse_rgb9e5_zstd.ktx2
# shellcheck source=tests/programs/harness.sh
. "$(dirname "$0")/harness.sh"

# sorts_on DEVICE: runs cull_and_sort there. False if the device is missing.
sorts_on() {
  local status=0
  "$examples/cull_and_sort" "$1" 2>errors || status=$?
  cat errors
  if grep -q "cannot open device" errors && [[ ${ZLANE_TEST_REQUIRE:-} != *$1* ]]; then
    echo "Skipped: the examples on $1"
    return 1
  fi
  check test $status = 0
}

# altered FILE OFFSET BYTES: a copy of the file with those bytes written over it, as altered.ktx2.
altered() {
  cat "$1" >altered.ktx2
  printf %b "$3" | dd of=altered.ktx2 bs=1 seek="$2" conv=notrunc status=none
}

for i in {1..10}; do seq "$i" $((i * 9000)) | zstd -q -o "$i.zst"; done
head -c 100 1.zst >short
check "$examples/decompress" 10.zst content
check cmp content <(seq 10 90000)
refuses "ends" "$examples/decompress" short content
refuses "can be read" "$examples/decompress" absent content
refuses "cannot write" "$examples/decompress" 1.zst absent/content
check "$examples/decompress_c" 10.zst content_of_c
check cmp content content_of_c
refuses "ends" "$examples/decompress_c" short content
refuses "cannot write" "$examples/decompress_c" 1.zst absent/content

sorts_on cpu

if sorts_on cuda; then
  check "$examples/cuda_graph" ./*.zst
  refuses "ends" "$examples/cuda_graph" 1.zst short
fi

if sorts_on vulkan; then
  # A BC1 texture of 64 x 64 with all its levels. A budget that nothing can keep puts the largest asset in slices.
  { printf 'DDS %8s\x40\0\0\0\x40\0\0\0%64sDXT1%40s' '' '' '' && head -c 2744 content; } >texture.dds
  "$examples/asset_streamer" 0.01 1 texture.dds content | tee streamed
  check test "${PIPESTATUS[0]}" = 0
  check grep -q "^11 assets" streamed
  refuses "cannot open" "$examples/asset_streamer" 2 1 absent
  if [[ -d $textures ]]; then
    check "$examples/ktx2_load" "$cube"
    check "$examples/ktx2_load" "$textures/Ryfjallet_cubemap_bc7.ktx2"
    refuses "needs transcoding" "$examples/ktx2_load" "$uastc"
    # Only that file has mip levels. Its blocks are the size of BC7's, so it loads if it claims to be that.
    altered "$uastc" 12 '\x91'
    check "$examples/ktx2_load" altered.ktx2
    altered "$cube" 228 x
    refuses "Zstandard" "$examples/ktx2_load" altered.ktx2
    altered "$cube" 20 '\x40\0\0\0\x40'
    refuses "does not fit its format" "$examples/ktx2_load" altered.ktx2
    refuses "not a KTX2 file" "$examples/ktx2_load" 1.zst
  else
    echo "Skipped: ktx2_load, which needs the folder ktx2 in ZLANE_TEST_DATA"
  fi
fi

if [[ -e $examples/bc7_load ]] && sorts_on d3d12; then
  if [[ -d $textures ]]; then
    check "$examples/bc7_load" "$textures/Ryfjallet_cubemap_bc7.ktx2"
    altered "$uastc" 12 '\x91'
    check "$examples/bc7_load" altered.ktx2
    refuses "not BC7" "$examples/bc7_load" "$cube"
  else
    echo "Skipped: bc7_load, which needs the folder ktx2 in ZLANE_TEST_DATA"
  fi
fi

finish
