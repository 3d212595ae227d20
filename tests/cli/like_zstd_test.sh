#!/usr/bin/env bash
# like_zstd_test.sh ZLANE: the same commands through zlane and zstd give the same output, files and exit status.
# The commands are strings, in which $z is the program.
# shellcheck disable=SC2016
zlane=$1
zstd=${ZLANE_TEST_ZSTD:-$(command -v zstd)}
if [[ $("$zstd" -qV) != 1.5.7 ]]; then
  echo "Skipped: ZLANE_TEST_ZSTD does not name zstd 1.5.7"
  exit 77
fi
# shellcheck source=tests/programs/harness.sh
. "$(dirname "$0")/../programs/harness.sh"

mkdir -p start/{tree/sub,flat,empty}
(
  cd start || exit
  seq 1 50000 >../a
  seq 1 9 >plain
  seq 3 50002 >old
  "$zstd" -q ../a -o a.zst
  "$zstd" -q --no-check plain -o b.zst
  "$zstd" <../a >unsized.zst
  "$zstd" --long=28 <../a >wide.zst
  { head -c 300000 /dev/zero && echo x && head -c 300000 /dev/zero; } | "$zstd" >holes.zst
  seq 1 3000000 | "$zstd" -1 >large.zst
  tar -c plain old | "$zstd" >t.tzst
  "$zstd" -q --train --maxdict=4000 -B1000 ../a -o trained
  "$zstd" -q -D trained plain -o with-trained.zst
  "$zstd" -q -D old ../a -o with-raw.zst
  "$zstd" -qq --patch-from old ../a -o patch.zst
  head -c 20000 a.zst >cut.zst
  { head -c -1 a.zst && printf '?'; } >sum.zst
  { printf '\x50\x2A\x4D\x18\x02\0\0\0hi' && cat a.zst b.zst; } >joined.zst
  cat b.zst plain >trailing.zst
  : >empty.zst
  printf '(' >short
  for name in 'with space' -dash 'żółć' '[a,b]' tree/x tree/sub/y tree/sub/.hidden; do cp b.zst "./$name.zst"; done
  cp b.zst long.zstd
  ln -s b.zst link.zst
  printf 'a.zst\nwith space.zst' >list
  chmod 640 a.zst
  chmod 750 tree/sub
  touch -d 2020-02-02 ./*.zst ./*.zstd tree/*.zst tree/sub/*.zst tree/sub/.hidden.zst
)

# outcome PROGRAM COMMAND: all that the command does, in a fresh copy of the files.
outcome() {
  rm -rf run && cp -a start run && cd run || exit
  z=$1 bash -c "$2" 2>../errors </dev/null | cksum
  echo "status ${PIPESTATUS[0]}"
  find . -type f -exec cksum {} + | sort -k3
  # Times from the inputs are old; others are not compared.
  find . -printf '%p %y %m\n' ! -newermt 2021-01-01 -printf '%p %TF\n' | sort
  cd ..
}

while read -r command; do
  [[ -z $command || $command == '#'* ]] && continue
  outcome "$zstd" "$command" >expected
  outcome "$zlane" "$command" >found
  check diff --label "zstd: $command" expected --label "zlane: $(cat errors)" found -U0
done <<'COMMANDS'
# Names
$z -d a.zst
$z --decompress a.zst b.zst t.tzst long.zstd large.zst
$z --uncompress 'with space.zst' żółć.zst '[a,b].zst' -- -dash.zst
$z -d plain
$z -d absent.zst b.zst
$z -d tree
$z -d a.zst -o out
$z -do out a.zst
$z -dof plain a.zst
$z -d -o=out a.zst
$z -d -o
$z -d -o -q a.zst
$z -d --frobnicate a.zst
$z -dy a.zst
$z -d link.zst
$z -d link.zst a.zst
$z -df link.zst

# Pipes
$z -d <a.zst
$z -d - -o out <a.zst
cat large.zst | $z -d
$z -dcq a.zst - b.zst <unsized.zst
$z -d b.zst - <a.zst
$z -d --stdout joined.zst
$z -dc <(cat a.zst)
$z -dc -o out a.zst
$z -d -o out -c a.zst
$z -df a.zst b.zst -o /dev/null
$z -d a.zst -o /dev/null
mkfifo pipe; cat pipe & $z -d a.zst -o pipe; wait; rm pipe
tar -I "$z" -xf t.tzst -C flat -m
tar -I "$z -19 -T0 --long --ultra" -tf t.tzst
ln -s "$z" ../zstdcat; ../zstdcat link.zst plain; rm ../zstdcat
ln -s "$z" ../unzstd; ../unzstd a.zst; rm ../unzstd

# Overwriting and removing
$z -d a.zst -o plain
$z -dq a.zst -o plain
echo y | $z -d a.zst -o plain
echo n | $z -d a.zst -o plain
$z -d --force a.zst -o plain
$z -df a.zst -o a.zst
$z -d a.zst b.zst -o both
$z -df a.zst b.zst -o both
$z -df --rm a.zst b.zst -o both
$z -d --rm a.zst large.zst
$z -d --rm -k a.zst
$z -d --keep --rm a.zst
$z -dc --rm a.zst
$z -t --rm a.zst
$z -d --rm cut.zst b.zst

# Damage
$z -d cut.zst a.zst sum.zst b.zst
$z -d empty.zst
$z -d trailing.zst
$z -dc trailing.zst b.zst
$z -t a.zst large.zst
$z --test sum.zst
$z -t --no-check sum.zst
$z -d --no-check --check sum.zst

# Passing through
$z -dc plain
$z -dcf plain b.zst trailing.zst short
$z -df <plain
$z -dc --pass-through plain
$z -dcf --no-pass-through plain
$z -d --pass-through plain -o out
$z -tf plain

# Dictionaries and windows
$z -d -D trained with-trained.zst b.zst
$z -d with-trained.zst
$z -d -D old with-trained.zst
$z -dD old with-raw.zst
$z -d --patch-from old patch.zst
$z -d --patch-from=old patch.zst -o new
$z -d --patch-from=old -D old patch.zst
$z -d --patch-from=old patch.zst b.zst
$z -d --long=28 wide.zst
$z -d --long=27 wide.zst
$z -d -M100KB a.zst
$z -d -M1M a.zst
$z -d --memory=255MiB wide.zst
$z -d --memory 256MB wide.zst
$z -d --memory= a.zst
$z -d -M0300000 a.zst
$z -d -M1MiBk --memlimit=1Mi a.zst
$z -d --long=28 --long=20 wide.zst
$z -d --long=20 --long=28 wide.zst
$z -d --long=0 --long= --long=028 wide.zst
$z -d --long=5 -M1M a.zst
$z -d --zstd=wlog=20 wide.zst
$z -d --long=20 --zstd=clog=20,windowLog=28 wide.zst
$z -d --zstd=wlog=20 --long=28 wide.zst
$z -d --zstd=wlog=20 -M256M wide.zst
! $z -d --zstd=wlog=5 b.zst
$z -d --zstd=frobnicate=1 b.zst
$z -d --long=20 --max wide.zst

# The rest of zstd's options
$z -dn -e3 -i3 -S -p3 -P50 -s5 -B4K -T5000 -T08 -C -23 b.zst
$z -dB4Kc b.zst
$z -d --format=zstd --exclude-compressed --priority=rt --threads= b.zst
$z -d --format=frobnicate b.zst
$z -d --size-hint=1000 --stream-size 1K --target-compressed-block-size=2KB --block-size 1M b.zst
$z -d --size-hint=many b.zst
$z -d --auto-threads logical --auto-threads=physical --maxdict=9 --dictID 9 b.zst
$z -d --compress-literals --no-compress-literals --row-match-finder --no-row-match-finder b.zst
$z -d --fast=3 --adapt=min=1,max=4 --rsyncable --single-thread --no-dictID --no-content-size b.zst
$z -d --no-asyncio --asyncio --mmap-dict --no-mmap-dict --trace /dev/null --trace-file-stat b.zst
$z --train-cover=k=50,d=8 --train-fastcover --train-legacy=s=9 -dc b.zst
$z -d --show-default-cparams b.zst
$z -t --show-default-cparams b.zst
$z -d --fake-stdin-is-console <b.zst
$z -df --fake-stdin-is-console --fake-stdout-is-console --fake-stderr-is-console <b.zst
$z -bd --rm unsized.zst >/dev/null
$z -b --decompress b.zst
$z -d --output-dir-flat= flat b.zst

# Directories and lists
$z -dr tree
$z -dr empty
$z -tr tree a.zst
$z -dr tree --output-dir-flat flat
$z -d a.zst --output-dir-flat=absent
$z -dr tree --output-dir-mirror mirror
$z -d ../run/a.zst --output-dir-mirror mirror
$z -d --filelist list b.zst
$z -d --filelist=absent

# Holes, and flags that change no file
$z -d holes.zst
$z -d --sparse holes.zst && test "$(stat -c %b holes)" -lt 400
$z -d --no-sparse holes.zst && test "$(stat -c %b holes)" -gt 1000
$z -dc --sparse holes.zst >out && test "$(stat -c %b out)" -lt 400
$z -dvv -T2 --progress a.zst
$z -d --quiet --no-progress --threads=1 a.zst

# Listing
$z -l a.zst
$z --list a.zst b.zst unsized.zst joined.zst large.zst
$z -l a.zst with-raw.zst
$z -lv a.zst b.zst unsized.zst with-trained.zst 2>&1 | grep -v '^\*\*\*'
$z -l plain >/dev/null
$z -l cut.zst >/dev/null
$z -l <a.zst >/dev/null
$z -V >/dev/null && $z -h >/dev/null && $z --help >/dev/null
COMMANDS

finish
