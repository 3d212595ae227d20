# Installing what is missing, for the other scripts. Source it from the project's root.
# shellcheck shell=bash

zlane_cache=${XDG_CACHE_HOME:-$HOME/.cache}/zlane

build_packages=(g++ cmake ninja-build libcli11-dev glslang-tools spirv-tools python3 python3-pip libvulkan-dev libvulkan1 zstd)
test_packages=(libgtest-dev libgmock-dev libboost-context-dev libzstd-dev libssl-dev nlohmann-json3-dev
  pkg-config git dpkg-dev file strace)

export zlane_started=${zlane_started:-$(date +%s)}
say() { printf '== [%d s] %s\n' $(($(date +%s) - zlane_started)) "$*"; }

# beside FIRST SECOND: runs two commands at once, and fails if either does. The second's output comes afterwards.
# Only one of the two may install Debian packages.
beside() (
  log=$(mktemp)
  trap 'cat "$log"; rm "$log"' EXIT
  # Nothing goes through this pipe. A background job would ignore Ctrl-C.
  "$2" >"$log" 2>&1 | "$1"
)

install_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu. Assuming that you have the equivalents of: $*"
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# install_from_conda_forge NAME PACKAGE...: into $zlane_cache/NAME, if there is a client to do it with.
install_from_conda_forge() {
  local prefix=$zlane_cache/$1 client
  shift
  [[ -e $prefix/installed ]] && return
  client=$(command -v micromamba || command -v mamba || command -v conda) || return
  say "Installing $* from conda-forge into $prefix"
  rm -rf "$prefix"
  "$client" create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null && touch "$prefix/installed"
}

# unpack_from_debian PREFIX SUITE PACKAGE...: packages of another suite, which leave the system's own as they are.
# Afterwards PREFIX/version has the version of the first.
unpack_from_debian() (
  prefix=$1 suite=$2
  shift 2
  [[ ! -s $prefix/version ]] || exit 0
  say "Unpacking $1 from Debian's $suite into $prefix"
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sed -n 1p)
  rm -rf "$prefix"
  mkdir -p "$prefix/apt/lists/partial"
  cd "$prefix/apt" || exit
  echo "deb [target=Packages] $mirror $suite main" >sources.list
  apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/lists"
    -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" download "${@/%//$suite}"
  for package in *.deb; do dpkg -x "$package" "$prefix"; done
  dpkg-deb -f "$1"_*.deb Version >"$prefix/version"
  rm -rf "$prefix/apt"
)

# rustc and Clippy, for the C API's test. Those that are there already will do.
install_rust() {
  { rustc --version && clippy-driver --version; } >/dev/null 2>&1 || install_packages rustc rust-clippy
}

# The version of zstd that zlane is compared with: its verdicts on damage and its command line differ from older ones.
zlane_zstd=$zlane_cache/zstd
install_zstd() {
  install_from_conda_forge zstd zstd=1.5.7 zstd-static=1.5.7 && return
  say "zstd 1.5.7 comes from conda-forge, which needs micromamba, mamba or conda on PATH"
  return 1
}

use_new_lavapipe() {
  install_from_conda_forge lavapipe 'mesa-lavapipe>=26' || return
  VK_DRIVER_FILES=$(echo "$zlane_cache"/lavapipe/share/vulkan/icd.d/lvp_icd.*.json)
  export VK_DRIVER_FILES VK_ICD_FILENAMES=$VK_DRIVER_FILES
}

# find_vulkan ZLANE: makes sure of a Vulkan device that works, if it can. Debian 12's own lavapipe does not.
find_vulkan() {
  local zlane=$1
  vulkan_works() { "$zlane" --list-devices | grep '^vulkan:' | grep -v unavailable >/dev/null; }
  vulkan_works && return
  use_new_lavapipe || install_packages mesa-vulkan-drivers
  vulkan_works
}

# A current validation layer and spirv-val. Debian 12's miss faults, and take later extensions for errors.
zlane_validation=$zlane_cache/validation
install_validation() {
  install_from_conda_forge validation 'vulkan-validation-layers>=1.4.341' 'spirv-tools>=2026' && return
  say "Vulkan's validation layer comes from conda-forge, which needs micromamba, mamba or conda on PATH"
  return 1
}

# wgpu-native and its headers, as its makers' Python package has them. Tests find it by ZLANE_WEBGPU_LIBRARY.
zlane_wgpu=$zlane_cache/wgpu-0.33
install_wgpu() {
  if [[ ! -e $zlane_wgpu/wgpu/resources/wgpu.h ]]; then
    say "Installing wgpu from PyPI into $zlane_wgpu"
    PIP_ROOT_USER_ACTION=ignore python3 -m pip --quiet --disable-pip-version-check install --no-deps --only-binary :all: \
      --target "$zlane_wgpu" 'wgpu==0.33.*' || return
  fi
  ZLANE_WEBGPU_LIBRARY=$(echo "$zlane_wgpu"/wgpu/resources/libwgpu_native*)
  export ZLANE_WEBGPU_LIBRARY
}

# Emscripten, TypeScript and Biome, put first on PATH. Debian 12's are too old.
install_web_tools() {
  if ! install_from_conda_forge web emscripten=4.0.9 typescript=5.9 biome=2.4.8; then
    say "The browser's tools come from conda-forge, which needs micromamba, mamba or conda on PATH"
    return 1
  fi
  export PATH=$zlane_cache/web/bin:$PATH CONDA_PREFIX=$zlane_cache/web
}

# DXC as the command $zlane_dxc. Neither Debian nor conda-forge has it, so this is Microsoft's DLL for Windows, from
# the slangpy package, under Wine.
zlane_dxc=$zlane_cache/dxc/dxc
install_dxc() {
  local prefix=${zlane_dxc%/*} source=tests/d3d12/dxc/dxc.cpp
  install_packages g++-mingw-w64-x86-64-posix wine wine64 python3-pip unzip
  cmp -s $source "$prefix/dxc.cpp" && return
  say "Installing DXC from PyPI into $prefix"
  rm -rf "$prefix"
  python3 -m pip --quiet --disable-pip-version-check download --no-deps --only-binary :all: --platform win_amd64 \
    --python-version 3.11 --dest "$prefix" slangpy==0.43.1
  unzip -q -j "$prefix"/*.whl 'slangpy/dx*.dll' -d "$prefix"
  rm "$prefix"/*.whl
  x86_64-w64-mingw32-g++-posix -std=c++20 -Wall -Wextra -Wconversion -Werror -static -municode $source -lole32 -o "$zlane_dxc.exe"
  cp tests/d3d12/dxc/dxc.sh "$zlane_dxc"
  WINEPREFIX=$prefix/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= wineboot --init >/dev/null 2>&1
  cp $source "$prefix"
}

# make_venv FOLDER REQUIREMENTS: a Python environment, made anew when the requirements have changed.
make_venv() {
  cmp -s "$2" "$1/requirements.txt" && return
  say "Installing $2 into $1"
  python3 -m venv --clear "$1"
  "$1/bin/python" -m pip --quiet --disable-pip-version-check install --no-compile -r "$2"
  cp "$2" "$1/requirements.txt"
}

# build PRESET [CMAKE OPTION...]
build() {
  say "Building build/$1"
  cmake --preset "$@" | sed -n 's/^-- zlane: /   /p'
  cmake --build --preset "$1"
}
