#!/usr/bin/env bash
# What can be checked of the Direct3D 12 backend without running it: DXC compiles and validates every kernel, and
# mingw-w64 compiles the backend and its example. Arguments name the kernels' builds (docs/d3d12.md).
# Needs build/dev, which scripts/test.sh --all makes.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/setup.sh
install_dxc
(($#)) || set -- amd-32-pinned
export builds=$* zlane_dxc out=$PWD/build/check-d3d12 PYTHONPATH=tools
export PYTHONPYCACHEPREFIX=$out/python
mkdir -p "$out"

compile_kernel() {
  local stem
  stem=$out/$(basename "$1" .spv)
  # shellcheck disable=SC2086 # It is a list.
  python3 -m lowering --hlsl "$1" "$stem" && python3 -m lowering.dxil kernel "$stem" $builds --dxc "$zlane_dxc"
}
export -f compile_kernel
kernels=(build/dev/kernels/*.spv)
# shellcheck disable=SC2016 # That shell expands it.
printf '%s\0' "${kernels[@]}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'compile_kernel "$0"'
say "DXC compiled ${#kernels[@]} kernels as $builds"

python3 -m lowering.dxil table "$out/d3d12_builds.hpp" "$@"
git ls-files 'src/backends/d3d12/*.cpp' | grep -v not_built | sed 's/.*/#include "&"/' >"$out/backend.cpp"
for source in "$out/backend.cpp" examples/bc7_load.cpp; do
  x86_64-w64-mingw32-g++-posix -std=c++20 -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Werror \
    -I. -Iinclude -Isrc -Ibuild/dev/kernels -I"$out" -c "$source" -o "$out/$(basename "$source").o"
done
say "mingw-w64 compiled the backend and its example"
