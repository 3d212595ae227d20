#!/usr/bin/env bash
# Lists the kernels whose compiled code differs from a commit's, and fails if there are any. A change that only
# renames, moves or explains should list none, and then needs no GPU to show that it costs nothing.
# It compares machine code for the H100, and Vulkan's SPIR-V. Needs nvcc.
set -euo pipefail
if (($# != 1)); then
  echo "usage: scripts/same-code.sh COMMIT" >&2
  exit 2
fi
cd "$(dirname "$0")/.."
. scripts/setup.sh
commit=$(git rev-parse --verify "$1^{commit}")
install_packages "${build_packages[@]}" binutils

# compile SOURCE BUILD: only the kernels. BUILD/hashes gets a line for each: its hash, its API and its name.
compile() {
  local build=$2 image images
  cmake -S "$1" -B "$build" -G Ninja -DZLANE_CUDA=ON -DZLANE_CUDA_ARCHITECTURES=90 -DZLANE_VULKAN=ON -DZLANE_WEBGPU=OFF \
    -DZLANE_BUILD_CLI=OFF >/dev/null
  mapfile -t images < <(ninja -C "$build" -t targets all | grep -oE '^kernels/[^:]*\.(fatbin|spv):' | tr -d :)
  NVCC_APPEND_FLAGS="--keep --keep-dir $build/kernels" ninja -C "$build" --quiet "${images[@]}" >&2
  for image in "${images[@]/#/$build/}"; do
    if [[ $image == *.spv ]]; then
      echo "$(sha256sum <"$image" | cut -c -64) Vulkan $(basename "$image" .spv)"
    else # The instructions alone, without the names of their section and of the variables.
      section=$(readelf -SW "${image%.*}".*cubin 2>/dev/null | grep -oE ' \.text\.\w+')
      echo "$(readelf -x "${section# }" "${image%.*}".*cubin | grep '^  0x' | sha256sum | cut -c -64) CUDA $(basename "$image" .fatbin)"
    fi
  done >"$build/hashes.new"
  mv "$build/hashes.new" "$build/hashes"
}

old=$PWD/build/same-code/$commit new=$PWD/build/same-code/now
if [[ ! -e $old/build/hashes ]]; then
  say "Compiling the kernels of $1"
  mkdir -p "$old"
  git archive "$commit" | tar -x -C "$old"
  compile "$old" "$old/build"
fi
say "Compiling these kernels"
compile . "$new"

# Kernels are matched by their code, so one that has a new name is still the same.
awk 'NR == FNR { known[$1]; next }
     $1 in known { ++same; next }
     { print "differs for " $2 ": " $3; ++different }
     END { print same + 0 " the same, " different + 0 " different"; exit different > 0 }' "$old/build/hashes" "$new/hashes"
