#!/usr/bin/env bash
# cli_test.sh ZLANE: the command, as a user runs it.
zlane=$1
# shellcheck source=tests/programs/harness.sh
. "$(dirname "$0")/harness.sh"

seq 1 50000 >original
zstd -q original -o 'a b.zst'
chmod 640 'a b.zst'
touch -d 2020-02-02 'a b.zst'
head -c 1000 'a b.zst' >cut.zst

# Naming the output
check "$zlane" -dq 'a b.zst'
check cmp original 'a b'
check test "$(stat -c '%a %Y' 'a b')" = "$(stat -c '%a %Y' 'a b.zst')"
cp 'a b.zst' ./-x.tzst
check "$zlane" -dq -- -x.tzst
check cmp original ./-x.tar
check "$zlane" -dq -o named 'a b.zst'
check cmp original named
refuses 'does not end in .zst' "$zlane" -d original

# Pipes and special files
check cmp original <("$zlane" -d <'a b.zst')
check cmp <(cat original original) <("$zlane" -dc 'a b.zst' - < <(cat 'a b.zst'))
check "$zlane" -dq -o /dev/null 'a b.zst'
refuses 'No space left' "$zlane" -d -o /dev/full 'a b.zst'

# Losing nothing
echo precious >kept
refuses 'already exists' "$zlane" -d -o kept 'a b.zst'
refuses 'truncated' "$zlane" -df -o kept cut.zst
check test "$(cat kept)" = precious
check "$zlane" -dfq -o kept 'a b.zst'
check cmp original kept
ln -s 'a b.zst' alias
refuses 'is the input itself' "$zlane" -df -o alias 'a b.zst'
refuses 'is a directory' "$zlane" -df -o . 'a b.zst'
refuses 'File too large' bash -c 'trap "" XFSZ; ulimit -f 1; exec "$@"' - "$zlane" -d -o small 'a b.zst'
check test -z "$(find . -name '.zlane-*' -o -name small)"

# A bad file does not stop the others
cp 'a b.zst' later.zst
refuses 'cut.zst: truncated' "$zlane" -d cut.zst later.zst
check cmp original later
check test ! -e cut

# Testing and reporting
cp 'a b.zst' tested.zst
check grep -q "$(wc -c <original) bytes.* on cpu" <("$zlane" -t --device cpu tested.zst 2>&1)
check test ! -e tested
check test -z "$("$zlane" -tq tested.zst 2>&1)"
refuses 'not Zstandard' "$zlane" -t original
refuses 'it is empty' "$zlane" -t /dev/null
refuses 'No such file' "$zlane" -t absent.zst
refuses 'Is a directory' "$zlane" -t .

# Options and devices
refuses 'does not compress' "$zlane" original
refuses '--frobnicate' "$zlane" -d --frobnicate tested.zst
refuses '-o takes one input' "$zlane" -d -o both tested.zst later.zst
refuses "cannot open device 'cuda:99'" "$zlane" -t --device cuda:99 tested.zst
refuses 'a device is auto, cpu' "$zlane" -t --device tpu tested.zst
refuses "cannot open device 'vulkan'" env VK_DRIVER_FILES=/absent VK_ICD_FILENAMES=/absent "$zlane" -t --device vulkan tested.zst
check grep -q '^cpu ' <("$zlane" --list-devices)
for device in $("$zlane" --list-devices | grep -v unavailable | cut -d' ' -f1); do
  check cmp original <("$zlane" -dc --device "$device" tested.zst)
done

finish
