#!/usr/bin/env bash
# clang-format, clang-tidy and shellcheck over everything. Needs build/dev, which scripts/test.sh --all makes.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/setup.sh
install_packages clang-format clang-tidy shellcheck

say clang-format
git ls-files -z '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror

say shellcheck
git ls-files -z '*.sh' '*.bash' .ci/run | xargs -0 shellcheck -x

# Kernels are linted as the simulator compiles them, and most other code through its unity files. The path analyser
# looks into those only if their names have "UnifiedSource". The tests are left out, as in tests/.clang-tidy.
units() {
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/dev/compile_commands.json | grep -v '\.embedded\.cpp$' | awk '!seen[$0]++' |
    while read -r unit; do
      [[ $unit == */Unity/* && $unit != */build/dev/tests/* ]] && cp "$unit" "${unit%.cxx}.UnifiedSource.cxx" &&
        unit=${unit%.cxx}.UnifiedSource.cxx
      echo "$unit"
    done
}
# The analyser's default is 225,000 steps for each function, most of which go into the standard library.
tidy=(clang-tidy --quiet '--extra-arg='{-Xclang,-analyzer-config,-Xclang,max-nodes=30000})

say clang-tidy
units | xargs -d '\n' -n 1 -P "$(nproc)" "${tidy[@]}" -p build/dev 2>&1 | sed '/ warnings\? generated\.$/d'

# These are compiled only as WebAssembly, but need nothing of it.
"${tidy[@]}" web/wasm/*.cpp src/backends/webgpu/browser/*.cpp -- -std=c++20 -Iinclude -Isrc -Wno-unknown-attributes 2>&1 |
  sed '/ warnings\? generated\.$/d'
