#!/usr/bin/env bash
# Compiles every kernel for AMD's and Intel's GPUs with Mesa's drivers, which need no GPU for it, and fails if one
# crashes or a figure is worse than docs/tuning.md promises. Arguments choose kernels by the start of their names.
# The figures are left in build/dev/vendors/. It needs Debian 12, whose backports have Mesa 25.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/setup.sh

mesa=$zlane_cache/mesa
figures=build/dev/vendors

# compile GPU DRIVER VARIABLE=VALUE...
compile() {
  local gpu=$1 driver
  driver=$(echo "$mesa/usr/share/vulkan/icd.d/$2"_icd*.json)
  shift 2
  env "$@" VK_DRIVER_FILES="$driver" VK_ICD_FILENAMES="$driver" LD_LIBRARY_PATH="$libraries" \
    MESA_SHADER_CACHE_DISABLE=true "$program" "${kernels[@]}" >"$figures/$gpu.tsv" 2>"$figures/$gpu.log" && return
  echo "$gpu: the compiler ended with status $?, after: $(tail -n 2 "$figures/$gpu.log")" >&2
  return 1
}
compile_for_amd() { compile "$1" radeon AMDGPU_GPU_ID="$2" LD_PRELOAD="$libraries/libamdgpu_noop_drm_shim.so"; }

# expect GPU FIGURE least|most BOUND, of every kernel.
expect() {
  awk -F '\t' -v gpu="$1" -v figure="$2" -v side="$3" -v bound="$4" '
    NR == 2 { for (i = 2; i <= NF; i++) if ($i == figure) column = i }
    NR > 2 && column && (side == "most" ? $column > bound : $column < bound) {
      printf "%s: %s has \"%s\" %d, and should have at %s %d\n", gpu, $1, figure, $column, side, bound
      failed = 1
    }
    END {
      if (!column) printf "%s: the driver gave no \"%s\"\n", gpu, figure
      exit failed || !column
    }' "$figures/$1.tsv" >&2 || failed=1
}

if ! grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
  echo "scripts/vendor-compilers.sh needs Debian 12" >&2
  exit 1
fi
kernels=("$@")
install_packages "${build_packages[@]}" "${test_packages[@]}" libelf1 libllvm15 libwayland-client0 libx11-xcb1 \
  libxcb-dri3-0 libxcb-present0 libxcb-randr0 libxcb-shm0 libxcb-sync1 libxcb-xfixes0 libxshmfence1
unpack_from_debian "$mesa" bookworm-backports mesa-vulkan-drivers mesa-drm-shim libdrm2 libdrm-amdgpu1 libdrm-dev
libraries=$(dirname "$mesa"/usr/lib/*/libvulkan_radeon.so)
[[ -e build/dev/build.ninja ]] || cmake --preset dev >/dev/null
cmake --build --preset dev --target zlane-kernel-figures
program=build/dev/bin/zlane-kernel-figures
mkdir -p $figures
c++ -std=c++20 -shared -fPIC -Wall -Wextra -Wconversion -Werror -isystem "$mesa/usr/include" \
  -isystem "$mesa/usr/include/libdrm" tests/vendors/absent_intel_gpu.cpp -o $figures/absent_intel_gpu.so

say "Compiling for AMD and Intel with Mesa $(cat "$mesa/version")"
compile_for_amd polaris polaris10 &
compilers=($!)
compile_for_amd rdna2 vangogh &
compilers+=($!)
compile_for_amd rdna3 navi31 &
compilers+=($!)
compile arc intel LD_PRELOAD="$PWD/$figures/absent_intel_gpu.so" &
compilers+=($!)
failed=0
for compiler in "${compilers[@]}"; do wait "$compiler" || failed=1; done
((failed == 0))

for gpu in polaris rdna2 rdna3; do
  expect $gpu 'Spilled VGPRs' most 0
  expect $gpu 'Scratch size' most 0
done
expect rdna2 'Subgroups per SIMD' least 4
expect arc 'Spill Count' most 0
expect arc 'Scratch Memory Size' most 0
((failed == 0))
say "No crash and no spill. The figures are in $figures/"
