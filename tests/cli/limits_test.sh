#!/usr/bin/env bash
# limits_test.sh ZLANE: with few rights, no threads or little memory, the command still does what zstd can.
# shellcheck source=tests/programs/harness.sh
. "$(dirname "$0")/../programs/harness.sh"

# Limits do not bind root, so root runs the command as a user who has no other processes.
zlane=$1
as_user=()
if ((EUID == 0)); then
  as_user=(setpriv --reuid=54321 --regid=54321 --clear-groups)
  cp "$zlane" zlane && zlane=$PWD/zlane
fi
umask 0
chmod 777 .
if ! "${as_user[@]}" "$zlane" -V >/dev/null; then
  echo "Skipped: another user cannot run the command"
  exit 77
fi
# limited LIMIT ARGUMENT...: runs zlane under that ulimit.
limited() { "${as_user[@]}" bash -c "ulimit $1"'; exec "$@"' - "$zlane" "${@:2}"; }

seq 1 9 >small
{ seq 1 1000000 && head -c 5M /dev/urandom; } >large
zstd -q -1 small large

# A directory that can be written and not read
mkdir -m 333 drop
cp small.zst gone.zst
check "${as_user[@]}" "$zlane" -dq --rm gone.zst -o drop/small
check cmp small drop/small
check test ! -e gone.zst
chmod 777 drop

# A file that can be written, in a directory that cannot
mkdir fixed temporary
echo precious >fixed/file
chmod 555 fixed
into_fixed() { TMPDIR=$PWD/temporary "${as_user[@]}" "$zlane" -dq "$@"; }
head -c -1 large.zst >cut.zst
refuses 'truncated' into_fixed -f cut.zst -o fixed/file
refuses 'already exists' into_fixed small.zst -o fixed/file
refuses 'cannot write fixed/new: Permission denied' into_fixed -f small.zst -o fixed/new
check test "$(cat fixed/file)" = precious
for name in large small; do
  check into_fixed -f $name.zst -o fixed/file
  check cmp $name fixed/file
done
check into_fixed -f small.zst -o /dev/fd/3 3>through-descriptor
check cmp small through-descriptor
if strace -o /dev/null true 2>/dev/null; then
  # The signal comes as the space is claimed, which is before the copy, and then with the copy's first write.
  interrupt() { TMPDIR=$PWD/temporary strace -o /dev/null "$@" "${as_user[@]}" "$zlane" -dqf large.zst -o fixed/file; }
  interrupt -P "$PWD/fixed/file" -e inject=fallocate:signal=TERM 2>/dev/null
  check test $? = 143
  check cmp small fixed/file
  interrupt -P "$PWD/fixed/file" -e inject=write:signal=TERM:when=1 2>/dev/null
  check test $? = 143
  check cmp large fixed/file
  # This is how renaming onto a mount point fails.
  echo earlier >mounted
  ASAN_OPTIONS=detect_leaks=0 check strace -o /dev/null -e inject=/^rename:error=EBUSY "$zlane" -dqf small.zst -o mounted
  check cmp small mounted
else
  echo "Skipped: signals during a copy, and mount points, which need strace"
fi
check test -z "$(find . -name '.zlane-*')"
chmod 777 fixed

if grep -q __asan_init "$zlane"; then
  echo "Skipped: limits on threads and memory, which the sanitizer needs for itself"
  finish
  exit
fi

# No thread can be started
check limited '-u 1' -tq large.zst small.zst small.zst
check cmp <(cat large small small) <(limited '-u 1' -dc large.zst small.zst small.zst)
check cmp large <(limited '-u 1' -d < <(cat large.zst))
refuses 'truncated' limited '-u 1' -t cut.zst
# A slow pipe's content is still passed on: the writer goes on only once it has arrived.
mkfifo arrived
# shellcheck disable=SC2094
{ cat small.zst && timeout 10 head -1 arrived >first; } | limited '-u 1' -d 1<>arrived
check test "$(cat first)" = 1
if memory=$(mktemp -d -p /dev/shm); then
  chmod 777 "$memory"
  check limited '-u 1' -dq large.zst -o "$memory/large"
  check cmp large "$memory/large"
  rm -r "$memory"
fi

# More memory never makes it fail
for kib in $(seq 60000 4000 140000); do check limited "-v $kib" -tq large.zst; done

# -l takes no memory for each frame or block
printf '\x50\x2A\x4D\x18\0\0\0\0%.0s' {1..1000} >frames
printf '\x08\0\0x%.0s' {1..4000} >blocks
for _ in {1..10}; do
  for name in frames blocks; do cat $name $name >twice && mv twice $name; done
done
{ cat frames && printf '\x28\xB5\x2F\xFD\0\x58' && cat blocks && printf '\x01\0\0'; } >many.zst
check grep -q '^1024001  1024000 ' <(limited '-v 40000' -l many.zst)
check test "$(limited '-v 40000' -lv many.zst | grep -c '^  At byte')" = 1024001

finish
