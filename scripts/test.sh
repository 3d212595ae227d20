#!/usr/bin/env bash
# Installs what is missing, builds, and tests the library and the command on every device there is.
# --all adds WebGPU, the simulator, sanitizers, other wave sizes, the examples, packaging and the Python package.
# ZLANE_TEST_DATA may name a folder of other people's files (docs/testing.md). CI=true forbids skipping Vulkan
# or WebGPU.
set -euo pipefail
if [[ -n $* && $* != --all ]]; then
  echo "usage: scripts/test.sh [--all]" >&2
  exit 1
fi
[[ -z ${ZLANE_TEST_DATA:-} ]] || ZLANE_TEST_DATA=$(realpath -e -- "$ZLANE_TEST_DATA")
cd "$(dirname "$0")/.."
. scripts/setup.sh

install_packages "${build_packages[@]}" "${test_packages[@]}"
found=()
if install_validation; then
  found+=(-DZLANE_VALIDATION="$zlane_validation")
else
  [[ ${CI:-} != true ]] || exit 1
fi
if [[ $* == --all ]]; then
  install_rust
  if install_wgpu; then
    found+=(-DZLANE_WEBGPU_INCLUDE="$zlane_wgpu/wgpu/resources")
  else
    [[ ${CI:-} != true ]] || exit 1
  fi
  # Each architecture takes minutes. Where none can run, the oldest stands for the rest.
  architectures=()
  command -v nvidia-smi >/dev/null || architectures=(-DZLANE_CUDA_ARCHITECTURES=75)
  build dev "${found[@]}" "${architectures[@]}" -DZLANE_WERROR="${CI:-false}"
  zlane=build/dev/bin/zlane
else
  # Compiling the CUDA kernels takes minutes, which is wasted where they cannot run. WebGPU's pipelines take longer.
  build quick "${found[@]}" -DZLANE_WEBGPU=OFF -DZLANE_CUDA="$(command -v nvidia-smi >/dev/null && echo AUTO || echo OFF)"
  zlane=build/quick/bin/zlane
fi

if find_vulkan $zlane; then
  export ZLANE_TEST_REQUIRE=vulkan,${ZLANE_TEST_REQUIRE:-}
else
  say "Vulkan is skipped: no device works. With micromamba or conda on PATH, this script installs a lavapipe that does."
  $zlane --list-devices | grep '^vulkan'
  [[ ${CI:-} != true ]] || exit 1
fi
if install_zstd; then
  export ZLANE_TEST_ZSTD=$zlane_zstd/bin/zstd
else
  [[ ${CI:-} != true ]] || exit 1
fi
say Devices
$zlane --list-devices
[[ -n ${ZLANE_TEST_DATA:-} ]] || say "The manifest tests are skipped: ZLANE_TEST_DATA is not set"

if [[ $* != --all ]]; then
  ctest --preset quick -j "$(nproc)" -E '^(simulator-|vulkan-|install|subproject)'
  exit
fi

if $zlane --list-devices | grep '^webgpu:' | grep -v unavailable >/dev/null; then
  export ZLANE_TEST_REQUIRE=webgpu,${ZLANE_TEST_REQUIRE:-}
else
  say "WebGPU is skipped: no device works"
  [[ ${CI:-} != true ]] || exit 1
fi

# Most of lavapipe's time goes into compiling. Without LLVM's optimiser that is nearly halved, and processes that
# agree on these two variables share what they have compiled.
export GALLIVM_PERF=nopt LP_NATIVE_VECTOR_WIDTH=256
# Of the simulator's wave sizes, sanitizers see only one unless the long tests are wanted.
plain=(-E '^simulator-32' -LE long) sanitized=(-E '^simulator-(4|64|128)')
[[ -z ${ZLANE_TEST_LARGE:-} ]] || plain=(-E '^simulator') sanitized=()

say "Testing build/dev"
ctest --preset dev -j "$(nproc)" "${plain[@]}"
test_sanitized() {
  build sanitize
  ctest --preset sanitize -j "$(nproc)" "${sanitized[@]}"
}
beside scripts/test-python.sh test_sanitized
