#!/usr/bin/env bash
# The Direct3D 12 backend on Linux: installs what is missing, and runs the suite, the example and the command on vkd3d
# over lavapipe. Arguments go to ctest. It needs Debian on x86-64, and micromamba, mamba or conda.
# With --on-vulkan it runs the suite on the same HLSL, compiled to SPIR-V, on the first Vulkan device instead.
# ZLANE_TEST_DATA may name a folder of other people's files (docs/testing.md).
set -euo pipefail
[[ -z ${ZLANE_TEST_DATA:-} ]] || ZLANE_TEST_DATA=$(realpath -e -- "$ZLANE_TEST_DATA")
cd "$(dirname "$0")/.."
. scripts/setup.sh

install_packages "${build_packages[@]}" "${test_packages[@]}"
install_dxc
export ZLANE_TEST_DXC=$zlane_dxc ZLANE_TEST_REQUIRE=d3d12 LP_NATIVE_VECTOR_WIDTH=256 GALLIVM_PERF=nopt
[[ -n ${ZLANE_TEST_DATA:-} ]] || say "The manifest and the example are skipped: ZLANE_TEST_DATA is not set"

if [[ ${1:-} == --on-vulkan ]]; then
  build hlsl-on-vulkan
  find_vulkan build/hlsl-on-vulkan/bin/zlane
  exec ctest --test-dir build/hlsl-on-vulkan --output-on-failure -j "$(nproc)" -R d3d12 "${@:2}"
fi

use_new_lavapipe
# Only Debian's unstable suite has a vkd3d that reads DXIL. It needs that suite's C library, so the programs get that.
vkd3d=$zlane_cache/vkd3d
libraries=$vkd3d/usr/lib/x86_64-linux-gnu
unpack_from_debian "$vkd3d" sid libvkd3d1 libvkd3d-shader1 libvkd3d-utils1 libvkd3d-headers libc6
build vkd3d -DZLANE_VKD3D="$libraries" -DZLANE_D3D12_INCLUDE="$PWD/tests/d3d12/vkd3d;$vkd3d/usr/include/vkd3d" \
  -DCMAKE_BUILD_RPATH="$libraries;$PWD/build/vkd3d/vkd3d" \
  -DCMAKE_EXE_LINKER_FLAGS="-Wl,--dynamic-linker=$libraries/ld-linux-x86-64.so.2,--disable-new-dtags,--allow-shlib-undefined"

say "Testing on vkd3d $(<"$vkd3d/version")"
ctest --test-dir build/vkd3d --output-on-failure -j "$(nproc)" -R 'd3d12|examples|cli-self' "$@"
