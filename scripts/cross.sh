#!/usr/bin/env bash
# scripts/cross.sh [windows] [aarch64]: cross-compiles the library and the command, both by default, and runs
# the command and the `cpu` tests under Wine and qemu-user. Needs Debian or Ubuntu on x86-64, and micromamba,
# mamba or conda for the tests' libraries. It builds in build/windows and build/aarch64, so a second run is short.
set -euo pipefail
[[ -z ${ZLANE_TEST_DATA:-} ]] || ZLANE_TEST_DATA=$(realpath -e -- "$ZLANE_TEST_DATA")
cd "$(dirname "$0")/.."
. scripts/setup.sh

# Each of these sets: the folder of the target's libraries, the emulator, and the suffix of programs.
set_up_windows() {
  install_packages g++-mingw-w64-x86-64-posix wine wine64
  CONDA_SUBDIR=win-64 CONDA_OVERRIDE_WIN=10 install_from_conda_forge windows zstd openssl
  prefix=$zlane_cache/windows/Library emulator=(wine) suffix=.exe
  local runtime
  runtime=$(dirname "$(x86_64-w64-mingw32-g++-posix -print-libgcc-file-name)")
  export WINEPREFIX=$zlane_cache/wine WINEDEBUG=-all WINEPATH="$prefix/bin;$runtime;/usr/x86_64-w64-mingw32/lib"
}

set_up_aarch64() {
  install_packages g++-aarch64-linux-gnu qemu-user
  CONDA_SUBDIR=linux-aarch64 CONDA_OVERRIDE_GLIBC=2.28 install_from_conda_forge aarch64 zstd openssl
  prefix=$zlane_cache/aarch64 emulator=(qemu-aarch64) suffix=
  export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
}

# Adds what the host has as source or headers alone. The cross compiler must not see the rest of /usr/include.
complete_prefix() {
  local googletest=build/$1/googletest
  mkdir -p "$prefix/share/cmake"
  cp -ru /usr/include/{CLI,vulkan,vk_video} "$prefix/include"
  cp -ru /usr/share/cmake/CLI11 "$prefix/share/cmake"
  [[ ! -d $prefix/lib/cmake/GTest ]] || return 0
  say "Building GoogleTest"
  cmake -S /usr/src/googletest -B "$googletest" -G Ninja --toolchain "$PWD/cmake/cross/$1.cmake" \
    --install-prefix "$prefix" >/dev/null
  cmake --build "$googletest" --target install >/dev/null
}

(($#)) || set -- windows aarch64
install_packages "${build_packages[@]}" googletest
for platform in "$@"; do
  case $platform in
  windows | aarch64) "set_up_$platform" ;;
  *) echo "A platform is windows or aarch64, and not $platform" >&2 && exit 2 ;;
  esac
  complete_prefix "$platform"
  build "$platform" -DCMAKE_FIND_ROOT_PATH="$prefix"

  say "Running on $platform"
  bin=build/$platform/bin
  "${emulator[@]}" "$bin/zlane-tests$suffix" --gtest_filter='*/cpu' --gtest_brief=1
  seq 1 100000 | zstd | "${emulator[@]}" "$bin/zlane$suffix" -dc | cmp - <(seq 1 100000)
  say "The tests and the command pass on $platform"
done
