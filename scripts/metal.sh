#!/usr/bin/env bash
# Turns every kernel into Metal Shading Language with SPIRV-Cross, as MoltenVK would. Nothing compiles the result.
# Needs build/dev, and Debian. SPIRV-Cross comes from Debian 13, or from the suite that is named: `sid` has the newest.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/setup.sh
suite=${1:-trixie}
prefix=$zlane_cache/spirv-cross-$suite

unpack_from_debian "$prefix" "$suite" spirv-cross libc6 libstdc++6 libgcc-s1

libraries=$prefix/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
loader=$(echo "$libraries"/ld-linux*)
mkdir -p build/metal
kernels=(build/dev/kernels/vulkan/*.spv)
failed=0
for kernel in "${kernels[@]}"; do
  name=$(basename "$kernel" .spv)
  "$loader" --library-path "$libraries" "$prefix/usr/bin/spirv-cross" --msl --msl-version 30000 \
    --output "build/metal/$name.metal" "$kernel" && continue
  echo "$name does not translate" >&2
  failed=$((failed + 1))
done
say "SPIRV-Cross $(<"$prefix/version") made MSL of $((${#kernels[@]} - failed)) kernels of ${#kernels[@]}, in build/metal"
((failed == 0))
