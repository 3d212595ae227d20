#!/usr/bin/env bash
# clang-format, clang-tidy, shellcheck, Clippy and actionlint over everything. Needs build/dev, which scripts/test.sh --all makes.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/setup.sh
install_packages clang-format clang-tidy shellcheck libvkd3d-headers g++-mingw-w64-x86-64-posix
install_from_conda_forge actionlint actionlint=1.7

say clang-format
git ls-files -z '*.c' '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror

# A kernel's header either compiles after the prelude alone, or says what else it needs in the standard form.
say "kernel headers"
for header in $(git grep -LE '^// (The includer defines|Its variants define):$' -- 'src/*.h'); do
  {
    printf '%s\n' '#version 460' '#extension GL_GOOGLE_include_directive : require' '#include "dialect/glsl.glsl"'
    echo "#include \"${header#src/}\""
    grep -qE '^(LEAN_)?KERNEL\(' "$header" || echo 'void main() {}'
  } | glslangValidator --quiet --stdin -S comp --target-env vulkan1.2 -Isrc -o /dev/null
done

say shellcheck
git ls-files -z '*.sh' '*.bash' .ci/run | xargs -0 shellcheck -x

say clippy
install_rust
clippy-driver --edition 2021 -D warnings --emit metadata -o build/dev/decompress.rmeta tests/capi/decompress.rs

say actionlint
"$zlane_cache/actionlint/bin/actionlint"

# Kernels are linted as the simulator compiles them, and most other code through its unity files. The path analyser
# looks into those only if their names have "UnifiedSource". The tests are left out, as in tests/.clang-tidy.
units() {
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/dev/compile_commands.json | grep -v '\.embedded\.cpp$' | awk '!seen[$0]++' |
    while read -r unit; do
      if [[ $unit == *.simulated.cpp ]]; then # A kernel's variants share their source, so one stands for all.
        kernel=$(grep '^#include' "$unit" | tail -n 1)
        [[ ${seen:-} != *"$kernel"* ]] || continue
        seen+=$kernel
      fi
      [[ $unit == */Unity/* && $unit != */build/dev/tests/* ]] && cp "$unit" "${unit%.cxx}.UnifiedSource.cxx" &&
        unit=${unit%.cxx}.UnifiedSource.cxx
      echo "$unit"
    done
}
# The analyser's default is 225,000 steps for each function, most of which go into the standard library.
tidy=(clang-tidy --quiet '--extra-arg='{-Xclang,-analyzer-config,-Xclang,max-nodes=15000})

say clang-tidy
units | xargs -d '\n' -n 1 -P "$(nproc)" "${tidy[@]}" -p build/dev 2>&1 | sed '/ warnings\? generated\.$/d'

# lint FILE... -- FLAG...: for code that build/dev leaves out.
lint() {
  local files=()
  while [[ $1 != -- ]]; do files+=("$1") && shift; done
  printf '%s\n' "${files[@]}" |
    xargs -d '\n' -I FILE -P "$(nproc)" "${tidy[@]}" FILE "$@" -std=c++20 -Iinclude -Isrc -Ibuild/dev/kernels 2>&1 |
    sed '/ warnings\? generated\.$/d'
}

lint web/wasm/*.cpp src/backends/webgpu/browser/*.cpp -- -Wno-unknown-attributes

d3d12=build/dev/lint-d3d12
mkdir -p $d3d12
PYTHONPATH=tools python3 -B -m lowering.dxil table $d3d12/d3d12_builds.hpp other-4
git ls-files 'src/backends/d3d12/*.cpp' | grep -v not_built | sed 's|.*|#include "&"|' >$d3d12/UnifiedSource.cxx
lint $d3d12/UnifiedSource.cxx examples/bc7_load.cpp tests/d3d12/{embedding_test,vkd3d/runtime,on_vulkan/host,on_vulkan/backend}.cpp \
  -- -I. -I$d3d12 -Itests -Iexamples -isystem tests/d3d12/vkd3d -isystem /usr/include/vkd3d
lint tests/d3d12/dxc/dxc.cpp -- --target=x86_64-w64-mingw32 -isystem"$(x86_64-w64-mingw32-g++-posix -print-file-name=include/c++)"{,/x86_64-w64-mingw32}
