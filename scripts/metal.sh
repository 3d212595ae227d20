#!/usr/bin/env bash
# Turns every kernel into Metal Shading Language with SPIRV-Cross, as MoltenVK would. Nothing compiles the result.
# Needs build/dev, and Debian. SPIRV-Cross comes from Debian 13, or from the suite that is named: `sid` has the newest.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/setup.sh
suite=${1:-trixie}
prefix=$zlane_cache/spirv-cross-$suite

# Unpacks it, with the runtime libraries of its own suite, and leaves the system's packages as they are.
fetch_spirv_cross() (
  say "Unpacking spirv-cross from Debian's $suite into $prefix"
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sed -n 1p)
  rm -rf "$prefix"
  mkdir -p "$prefix/apt/lists/partial"
  cd "$prefix/apt"
  echo "deb [target=Packages] $mirror $suite main" >sources.list
  apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/lists"
    -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" download {spirv-cross,libc6,libstdc++6,libgcc-s1}/"$suite"
  for package in *.deb; do dpkg -x "$package" "$prefix"; done
  dpkg-deb -f spirv-cross_*.deb Version >"$prefix/version"
  rm -rf "$prefix/apt"
)
[[ -s $prefix/version ]] || fetch_spirv_cross

libraries=$prefix/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
loader=$(echo "$libraries"/ld-linux*)
mkdir -p build/metal
kernels=(build/dev/kernels/*.spv)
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
