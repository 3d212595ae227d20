#!/usr/bin/env bash
# range_test.sh ZLANE: --range, with a seek table, without one, and from a pipe.
zlane=$1
# shellcheck source=tests/programs/harness.sh
. "$(dirname "$0")/../programs/harness.sh"

word() { for shift in 0 8 16 24; do printf '%b' "\\x$(printf %02x $(($1 >> shift & 255)))"; done; }

# seekable EXTRA: the parts' frames, and a table that gives the second so many bytes too many.
seekable() {
  local parts=(part.??) extra
  cat part.??.zst
  word 0x184D2A5E && word $((8 * ${#parts[@]} + 9))
  for part in "${parts[@]}"; do
    [[ $part == part.ab ]] && extra=$1 || extra=0
    word "$(wc -c <"$part.zst")" && word $(($(wc -c <"$part") + extra))
  done
  word ${#parts[@]} && printf '\0' && word 0x8F92EAB1
}

slice() { tail -c +$(($1 + 1)) original | head -c "$2"; }

seq 1 400000 >original
size=$(wc -c <original)
zstd -q original -o plain.zst
split -b 256K original part.
zstd -q part.??
seekable 0 >table.zst
seekable 1 >wrong.zst

for range in 0:1 1000:0 262143:2 300000:2000000 $((size - 5)):100 "$size:1"; do
  slice "${range%:*}" "${range#*:}" >expected
  for file in plain.zst table.zst; do
    check "$zlane" -qf --range "$range" $file -o got
    check cmp expected got
    check cmp expected <("$zlane" --range="$range" <$file)
  done
done
check cmp <(slice 1048576 "$size") <("$zlane" -d --range 1M: table.zst)
check cmp <(slice 7 3 && slice 7 3) <("$zlane" --range 7:3 plain.zst <(cat table.zst))
check cmp <(slice $((size - 2)) 2 && slice 0 3) <(cat table.zst table.zst >two.zst && "$zlane" --range $((size - 2)):5 two.zst)
check test ! -e table
check test -z "$("$zlane" -tq --range 0:99 table.zst)"
for device in $("$zlane" --list-devices | grep -v unavailable | cut -d' ' -f1); do
  check cmp <(slice 260000 5000) <("$zlane" --device "$device" --range 260000:5000 table.zst)
done
check cmp <(yes | head -c 9) <(yes | zstd -1 | "$zlane" --range 2M:9)

# Only the frames that are needed
cp table.zst damaged.zst
printf 'damage' | dd of=damaged.zst bs=1 seek=5000 conv=notrunc status=none
check cmp <(slice 1000000 50) <("$zlane" --range 1000000:50 damaged.zst)
refuses 'at byte' "$zlane" --range 0:50 damaged.zst -o partial
check test ! -e partial

# A wrong table
refuses "wrong.zst: the seek table is wrong: it gives the frame at byte $(wc -c <part.aa.zst) 262145 bytes" \
  "$zlane" --range 1M:50 wrong.zst
check cmp <(slice 1048576 50) <("$zlane" --range 1M:50 --seek-table ignore wrong.zst)
check cmp <(slice 1048575 50) <("$zlane" --range 1M:50 --seek-table trust wrong.zst)

# Mistakes
for file in plain.zst table.zst; do
  refuses "starts at $((size + 1)), and the content has $size bytes" "$zlane" --range $((size + 1)):1 $file
done
for range in 5 :5 ''; do refuses 'takes START:LENGTH' "$zlane" --range="$range" table.zst; done
for range in x:1 1:-1 1:2:3 99999999999999999999:1; do refuses 'takes a number' "$zlane" --range=$range table.zst; done
refuses 'would lose the rest' "$zlane" --range 0:1 --rm table.zst -o out
refuses 'does not go with -l' "$zlane" -l --range 0:1 table.zst
refuses 'not to a directory' "$zlane" --range 0:1 --output-dir-flat . table.zst
refuses 'is an input itself' "$zlane" -f --range 0:1 table.zst -o table.zst
refuses 'is for --range' "$zlane" -t --seek-table trust table.zst
refuses 'takes check, trust or ignore' "$zlane" --range 0:1 --seek-table no table.zst
refuses 'absent.zst: cannot open it' "$zlane" --range 0:1 absent.zst
refuses 'it is a directory' "$zlane" --range 0:1 .
refuses 'no frame starts at byte 0' "$zlane" --range 0:1 original
: >empty.zst
for file in empty.zst /dev/null; do refuses 'it is empty' "$zlane" --range 0:1 $file; done

finish
