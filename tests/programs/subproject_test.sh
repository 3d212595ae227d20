#!/usr/bin/env bash
# zlane as a shared library inside another project, and then installed. To be quick it is built once,
# unoptimised, as one file and without GPU backends.
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/programs/harness.sh
. "$root/tests/programs/harness.sh"
# shellcheck source=tests/programs/consumer/checks.sh
. "$root/tests/programs/consumer/checks.sh"

git init -q -b main origin
cp -r "$root"/{CMakeLists.txt,LICENSE,cmake,include,src} origin
git -C origin add .
git -C origin -c user.name=test -c user.email= commit -q -m sources

builds built -DFROM_GIT="file://$work/origin" -DBUILD_SHARED_LIBS=ON -DZLANE_CUDA=OFF -DZLANE_VULKAN=OFF \
  -DZLANE_WEBGPU=OFF -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
check quietly cmake --install built --prefix "$work/prefix"
check test ! -e prefix

# The same sources and the same objects, by add_subdirectory.
builds built -DFROM_GIT= -DFROM_FOLDER="$work/built/_deps/zlane-src" -DZLANE_INSTALL=ON
check quietly cmake --install built --prefix "$work/prefix"
serves "$work/prefix"
refuses zlane_FOUND cmake -B found -S consumer -DCOMPONENTS=vulkan

# A C program needs nothing that has the minor version in it, and a C++ program does. No installed file takes
# the place of the libzlane.so.0.1 that earlier programs need.
library=$(find "$work/prefix" -name libzlane.so)
needs_of() { readelf -dV "$1" | grep -oE 'libzlane\.so[.0-9]*|ZLANE_[A-Z_.0-9]*' | LC_ALL=C sort -u | xargs; }
minor=$(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --modversion zlane | cut -d . -f 1,2)
check test "$(needs_of configured_for_c)" = "ZLANE_1 libzlane.so.1"
check test "$(needs_of configured)" = "ZLANE_CXX_$minor libzlane.so.1"
check test -z "$(find prefix -name 'libzlane.so.0*')"

# Each exported symbol is a function that an installed header declares, and is not a template or a detail.
nm -DC --defined-only "$library" | cut -d ' ' -f 2- | sed 's/@.*//' | grep -vE '^(T zlane_|A ZLANE_)' >exported
check grep -q '^T zlane::decompress' exported
check diff /dev/null <(grep -v '^T zlane::' exported; grep -E 'detail::|^[^(]*<' exported)
while read -r name; do
  check grep -rqF -- "$name(" prefix/include
done < <(sed -E 's/[([].*//; s/.*:://' exported | sort -u)

check python3 -B "$root/tests/capi/binary_test.py" "$work/prefix"
if command -v rustc >/dev/null; then
  libraries=${library%/*}
  check rustc --edition 2021 -D warnings -L "$libraries" -C "link-arg=-Wl,-rpath,$libraries" "$root/tests/capi/decompress.rs" -o rust
  check decodes ./rust /dev/stdin /dev/stdout
  refuses "code 1: not Zstandard" ./rust consumer/main.cpp content
else
  echo "Skipped: the C API from Rust, which needs rustc"
  check test "${CI:-}" != true
fi

finish
