#!/usr/bin/env bash
# own_test.sh ZLANE: what the command says, its devices, and where it does more than zstd.
zlane=$1
source=$(cd "$(dirname "$0")/../../cli" && pwd)
# shellcheck source=tests/programs/harness.sh
. "$(dirname "$0")/../programs/harness.sh"

seq 1 50000 >original
zstd -q original -o a.zst
size=$(wc -c <a.zst)

# What is wrong, and where
head -c 1000 a.zst >cut.zst
refuses 'cut.zst: truncated: the input ends inside the header or block at byte 9' "$zlane" -t cut.zst
refuses 'it is empty' "$zlane" -t /dev/null
refuses "no frame starts at byte $size" "$zlane" -t <(cat a.zst original)
refuses "checksum at byte $((size - 4))" "$zlane" -t <(head -c -1 a.zst && printf '?')
refuses 'absent.zst: cannot open it: No such file' "$zlane" -t absent.zst
refuses 'it is a directory' "$zlane" -t .
refuses 'a window of 288894 bytes, and the cap is 1024' "$zlane" -t -M1K a.zst
refuses 'gzip data' "$zlane" -dcf <(gzip <original)
refuses "at byte $size it is xz data" "$zlane" -t <(cat a.zst && printf '\xFD7zXZ\0\0')
refuses 'lz4 data' "$zlane" -t <(printf '\x04\x22\x4D\x18abc')
printf '\x27\xB5\x2F\xFDabc' >legacy.zst
refuses 'pre-1.0 Zstandard' "$zlane" -d legacy.zst
refuses 'pre-1.0 Zstandard' "$zlane" -l legacy.zst

zstd -q --train --maxdict=4000 -B1000 --dictID=4242 original -o trained
zstd -q -D trained original -o needs.zst
refuses 'needs dictionary 4242' "$zlane" -t needs.zst
head -c 50 trained >damaged
refuses 'damaged: dictionary 4242 is corrupt' "$zlane" -t -D damaged needs.zst
refuses 'cannot open absent' "$zlane" -t -D absent needs.zst
cat needs.zst a.zst >two.zst
check grep -q 'At byte 0: .* window 282 KiB, dictionary 4242, XXH64 ' <("$zlane" -lv two.zst)
refuses 'cut.zst: truncated: the input ends inside the header or block at byte 9' "$zlane" -l cut.zst
cat a.zst original >trailing.zst
refuses "no frame starts at byte $size" "$zlane" -l trailing.zst
{ cat a.zst && printf '\x50\x2A\x4D\x18\x09\0\0\0abc'; } >trailing.zst
refuses "ends inside the header or block at byte $size" "$zlane" -l trailing.zst

# Names never reach the terminal raw
nasty=$'e\e[2J\n\x9b\xc2\x9bż.zst'
cp a.zst "$nasty"
for flags in -t -l -lv '-d -o a.zst'; do
  # shellcheck disable=SC2086
  check grep -qF 'e\x1b[2J\x0a\x9b\xc2\x9bż.zst' <("$zlane" $flags "$nasty" 2>&1 </dev/null)
done
refuses '--\x1b' "$zlane" -d $'--\e'

# Usage
refuses 'does not compress; use zstd' "$zlane" original
refuses 'does not compress' "$zlane" -d -z original
refuses 'no option --frobnicate' "$zlane" -d --frobnicate a.zst
refuses '--long takes' "$zlane" -t --long=32 a.zst
refuses 'takes a number, and not many' "$zlane" -t --threads=many a.zst
check cmp original <("$zlane" -dc --auto-threads a.zst </dev/null)
cp a.zst physical
check cmp original <("$zlane" -dc --auto-threads logical physical </dev/null)
refuses 'has no -b' "$zlane" -bd a.zst
refuses 'the name is empty' "$zlane" -d -o '' a.zst
refuses 'would join several inputs' "$zlane" -dq -o both a.zst two.zst
check test "$("$zlane" --help | wc -l)" -le 24
for flag in $("$zlane" --help | sed 's/\[no-\]//g' | grep -oE -- '--[a-z-]+' | sort -u); do
  check grep -qF -- "${flag//-/\\-}" "$source/zlane.1"
  check grep -qF -- "$flag" "$source/completion.bash"
done
completions() (
  # shellcheck source=cli/completion.bash
  . "$source/completion.bash"
  COMP_WORDS=(zlane "$@") COMP_CWORD=$#
  _zlane
  echo "${COMPREPLY[*]}"
)
check test "$(completions --pat)" = --patch-from
check test "$(completions --device = v)" = vulkan
check test "$(completions -d cu)" = cut.zst

# Lists as editors save them
printf '\xEF\xBB\xBFa.zst\r\n\r\na.zst\r\n' >list
check cmp <(cat original original) <("$zlane" -dc --filelist list)
printf ' \n a.zst\t\n\t \r\na.zst \n' >list
check cmp <(cat original original) <("$zlane" -dc --filelist list)
echo exact | zstd >'a.zst '
check cmp <(cat original && echo exact) <("$zlane" -dc --filelist list)
refuses 'must be UTF-8 text' "$zlane" -t --filelist <(printf 'a\0.\0')

# Memory-backed storage is written in another way
if memory=$(mktemp -d -p /dev/shm); then
  { seq 1 1500000 && head -c 1M /dev/zero && seq 1 1000000; } >large
  zstd -q -1 large
  check "$zlane" -dq large.zst -o "$memory/large"
  check cmp large "$memory/large"
  refuses 'File too large' bash -c 'ulimit -f 5000; exec "$@"' - "$zlane" -d large.zst -o "$memory/cut"
  check test "$(ls -A "$memory")" = large
  rm -r "$memory"
else
  echo "Skipped: there is no /dev/shm"
fi

# Windows up to 2 GiB need no flag
check cmp original <(zstd --long=31 <original | "$zlane" -d)

# Reports
check test -z "$("$zlane" -tq a.zst 2>&1)$("$zlane" -tqq cut.zst 2>&1)$("$zlane" -dc a.zst 2>&1 >/dev/null)"
check grep -q '288894 bytes in .* MB/s, on cpu' <("$zlane" -tv a.zst 2>&1)
check grep -q '#\] 100% .* 0:00 left' <("$zlane" -t --progress a.zst 2>&1)
check grep -q ' left' <(script -qc "'$zlane' -t a.zst" /dev/null </dev/null)
check test -z "$(script -qc "'$zlane' -t --no-progress a.zst" /dev/null </dev/null | grep ' left')"
check grep -q 'standard input is a terminal' <(script -qc "'$zlane' -d" /dev/null </dev/null)

# Devices
check test -z "$(LD_DEBUG=files "$zlane" -t a.zst 2>&1 | grep -E 'libcuda|libvulkan')"
refuses "cannot open device 'cuda:99'" "$zlane" -t --device cuda:99 a.zst
refuses 'a device is auto, cpu' "$zlane" -t --device tpu a.zst
refuses "cannot open device 'vulkan'" env VK_DRIVER_FILES=/absent VK_ICD_FILENAMES=/absent "$zlane" -t --device vulkan a.zst
check grep -q '^cpu ' <("$zlane" --list-devices)
mkdir many
split -l 20 original many/
zstd -qr --rm many
for device in $("$zlane" --list-devices | grep -v unavailable | cut -d' ' -f1); do
  check cmp original <("$zlane" -dcr --device "$device" many)
  check cmp original <("$zlane" -d --device "$device" -D trained <needs.zst)
done

finish
