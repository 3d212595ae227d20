#!/usr/bin/env bash
# library_test.sh ZLANE: a wgpu-native that is missing or does not suit is named, and nothing else suffers.
zlane=$1
# shellcheck source=tests/programs/harness.sh
. "$(dirname "$0")/../programs/harness.sh"

says() { check grep -qF -- "$2" <(ZLANE_WEBGPU_LIBRARY=$1 "$zlane" --list-devices | grep '^webgpu  *unavailable'); }
library() { check cc -shared -fPIC -x c -o "$1.so" - <<<"unsigned $2(void) { return $3u << 24; }"; }

library other someFunction 0
library old wgpuGetVersion 27
library hollow wgpuGetVersion 29
says "$work/absent.so" "ZLANE_WEBGPU_LIBRARY: $work/absent.so"
says "$work/other.so" "other.so is not wgpu-native"
says "$work/old.so" "old.so is wgpu-native 27, and zlane needs 29"
says "$work/hollow.so" "hollow.so lacks wgpu"

mkdir system
cp old.so system/libwgpu_native.so
LD_LIBRARY_PATH=$work/system says "" "libwgpu_native.so is wgpu-native 27"

printf content | zstd -q >a.zst
refuses "is wgpu-native 27" env ZLANE_WEBGPU_LIBRARY="$work/old.so" "$zlane" -t --device webgpu a.zst

finish
