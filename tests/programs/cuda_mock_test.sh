#!/usr/bin/env bash
# cuda_mock_test.sh ZLANE: a driver that has a GPU newer than any machine code, and refuses the PTX.
zlane=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/programs/harness.sh
. "$root/tests/programs/harness.sh"

cat >driver.c <<'END'
enum { major_version = 75, unsupported_ptx = 222 };
int cuDriverGetVersion(int* version) { *version = 99000; return 0; }
int cuDeviceGetCount(int* count) { *count = 1; return 0; }
int cuDeviceGetAttribute(int* value, int which, int gpu) { *value = which == major_version ? 42 : 0; return 0; }
int cuModuleLoadData(void) { return unsupported_ptx; }
END
# Every other function that zlane looks for succeeds, and does nothing.
grep -aoE '\bcu[A-Z][A-Za-z0-9_]+' "$zlane" | sort -u | while read -r name; do
  grep -q " $name(" driver.c || echo "int $name(void) { return 0; }"
done >others.c
check cc -shared -fPIC -o libcuda.so.1 driver.c others.c
export LD_LIBRARY_PATH=$work

reason="cannot load this build's kernels for sm_420"
echo text | zstd -q >text.zst
refuses "$reason" "$zlane" -t --device cuda text.zst
check grep -q "^cuda:0.*$reason" <("$zlane" --list-devices)

# A file that is large enough for `auto` to look for a GPU: one skippable frame of 160 MiB.
printf '\x50\x2a\x4d\x18\0\0\0\x0a' >large.zst
truncate -s +160M large.zst
check "$zlane" -tq -T1 large.zst

finish
