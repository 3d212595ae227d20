#!/usr/bin/env bash
# safety_test.sh ZLANE: whatever goes wrong, no file is lost and no partial one is left.
zlane=$1
# shellcheck source=tests/programs/harness.sh
. "$(dirname "$0")/../programs/harness.sh"

seq 1 200000 >original
zstd -q original -o a.zst
head -c -1000 a.zst >cut.zst
{ head -c -1 a.zst && printf '?'; } >sum.zst
echo precious >kept

nothing_changed() { [[ $(cat kept) == precious && -z $(find . -name '.zlane-*' -o -name new) ]] && zstd -tq a.zst; }
has_draft() { [[ -n $(find . -name '.zlane-*' -size +0) ]]; }
# soon COMMAND...: it must succeed within ten seconds.
soon() {
  for _ in {1..200}; do
    "$@" && return
    sleep 0.05
  done
  false
}

# Damage and a full disk
for output in kept new; do
  refuses 'truncated' "$zlane" -df --rm -o $output cut.zst
  refuses 'checksum' "$zlane" -df --rm -o $output sum.zst
  refuses 'truncated' "$zlane" -df -o $output a.zst cut.zst
  refuses 'File too large' bash -c 'ulimit -f 1; exec "$@"' - "$zlane" -df --rm -o $output a.zst
  check nothing_changed
done
check test -e cut.zst -a -e sum.zst
refuses 'No space left' "$zlane" -d --rm -o /dev/full a.zst
refuses 'No space left' bash -c 'exec "$@" >/dev/full' - "$zlane" -dc a.zst a.zst
check test "$(wc -l <.errors)" = 1

# Signals, while a pipe holds the rest of the input back
mkfifo slow
ulimit -c 0
# A sanitizer would handle the faults itself, and zlane leaves a signal to whoever handles it already.
no_handlers=handle_segv=0:handle_sigbus=0:handle_sigfpe=0
for signal in INT TERM HUP QUIT USR1 USR2 ALRM VTALRM PROF XCPU IO PWR ABRT SEGV BUS FPE ILL TRAP SYS RTMIN RTMAX; do
  env --default-signal ASAN_OPTIONS=$no_handlers UBSAN_OPTIONS=$no_handlers "$zlane" -df -o kept slow &
  exec 3<>slow
  timeout 10 cat cut.zst >&3
  check soon has_draft
  kill -$signal $!
  wait $! 2>/dev/null
  check test $? = $((128 + $(kill -l $signal)))
  exec 3>&-
  check nothing_changed
done
env --ignore-signal=HUP "$zlane" -dq -o survivor slow &
exec 3<>slow
timeout 10 head -c -1 a.zst >&3
check soon has_draft
kill -HUP $! && kill -WINCH $!
tail -c 1 a.zst >&3
exec 3>&-
check wait $!
check cmp original survivor

# A closed standard stream is never replaced by a file
check "$zlane" -dv --progress -o no-stderr <a.zst 2>&-
check cmp original no-stderr
check "$zlane" -dv --progress -o no-streams a.zst <&- >&- 2>&-
check cmp original no-streams
refuses 'cannot write standard output' bash -c 'exec "$@" >&-' - "$zlane" -dc a.zst
refuses 'cannot write standard output' bash -c 'exec "$@" >&-' - "$zlane" -l a.zst
refuses 'stdin: cannot read it' bash -c 'exec "$@" <&-' - "$zlane" -d -o new
check nothing_changed

# An output that appears meanwhile
"$zlane" -dq -o late slow 2>raced &
exec 3<>slow
timeout 10 head -c -1 a.zst >&3
check soon has_draft
echo precious >late
tail -c 1 a.zst >&3
exec 3>&-
wait $!
check grep -q 'File exists' raced
check test "$(cat late)" = precious

# Inputs are never written over
ln -s a.zst alias
ln a.zst twin
zstd -q a.zst -o a.zst.zst
refuses 'is an input itself' "$zlane" -df -o alias a.zst
refuses 'is an input itself' "$zlane" -df -o twin a.zst
refuses 'is an input itself' "$zlane" -df -o a.zst sum.zst a.zst
refuses 'is an input itself' bash -c 'exec "$@" <a.zst' - "$zlane" -df -o a.zst
refuses 'is an input itself' bash -c 'exec "$@" >>a.zst' - "$zlane" -dc a.zst
refuses 'is an input itself' "$zlane" -df a.zst.zst a.zst
refuses 'is a directory' "$zlane" -df -o . a.zst
check nothing_changed
for flags in '-D named' '--filelist named'; do
  echo a.zst >named
  # shellcheck disable=SC2086
  refuses 'is an input itself' "$zlane" -df $flags -o named a.zst
  # shellcheck disable=SC2086
  refuses 'is an input itself' bash -c 'exec "$@" >>named' - "$zlane" -dc $flags a.zst
  check test "$(cat named)" = a.zst
done

# But a file can be patched in place
seq 5 200000 >patched
zstd -qq --patch-from patched original -o patch.zst
check "$zlane" -dqf --patch-from patched patch.zst -o patched
check cmp original patched

# No output is written over by another
mkdir one two flat
echo 1 | zstd >one/x.zst
echo 2 | zstd >two/x.zst
refuses 'just written from another input' "$zlane" -drf --rm --output-dir-flat flat one two
check test "$(cat flat/x)" = 1 -a -e two/x.zst

# --rm waits for the disk, and spares an input whose output is no file
check "$zlane" -dq --rm -o /dev/null a.zst
check test -e a.zst -a -c /dev/null
cp a.zst gone.zst
if strace -o calls true 2>/dev/null; then
  check strace -o calls -e trace=fsync,rename,renameat2,unlink,unlinkat "$zlane" -dq --rm gone.zst
  check test "$(grep -oE '^(fsync|rename|unlink)' calls | xargs)" = 'fsync rename fsync unlink'
else
  echo "Skipped: the order of syncing and removing, which needs strace"
fi

# --rm reads a small file again if it has grown since its batch was decoded
echo one | zstd >grows.zst
mkfifo first.zst
"$zlane" -dq --rm first.zst grows.zst &
exec 3>first.zst # This returns once zlane opens the pipe, which is after the batch.
echo two | zstd >>grows.zst
cat a.zst >&3
exec 3>&-
check wait $!
check test "$(xargs <grows)" = 'one two' -a ! -e grows.zst

# --rm keeps a file that changes later than that. The question about overwriting holds zlane up meanwhile.
append() { echo more | zstd >>changing.zst; }
replace() { cp -p changing.zst other && mv other changing.zst; }
rewrite() { cp -p changing.zst other && cat other 1<>changing.zst && touch -r other changing.zst; }
head -c 5M /dev/urandom | zstd >streamed.zst
for input in a.zst streamed.zst; do
  for change in append replace rewrite; do
    cp $input changing.zst
    : >changing
    : >asked
    "$zlane" -d --rm changing.zst <slow 2>asked &
    exec 3>slow
    check soon grep -q overwrite asked
    sleep 0.05 # A file's times move in steps of some milliseconds.
    $change
    echo y >&3
    exec 3>&-
    wait $!
    check test $? = 1 -a -e changing.zst
    check grep -q 'it changed while it was decoded, so it is kept' asked
  done
done

# -l of a file that shrinks, while a full pipe holds the listing back
printf '\x50\x2A\x4D\x18\0\0\0\0%.0s' {1..100000} >shrinks.zst
"$zlane" -lv shrinks.zst 2>said | { read -r _ && truncate -s 1000 shrinks.zst && cat >/dev/null; }
check test "${PIPESTATUS[0]}" = 1
check grep -q 'it shrank while it was being read' said

# A closed pipe ends it quietly, or with one message where the signal is ignored
env --default-signal "$zlane" -dc a.zst 2>said | head -c 1 >/dev/null
check test "${PIPESTATUS[0]}" = 141 -a ! -s said
env --ignore-signal=PIPE "$zlane" -dc a.zst a.zst 2>said | head -c 1 >/dev/null
check test "${PIPESTATUS[0]}" = 1 -a "$(grep -c 'Broken pipe' said)" = 1

# A slow pipe's content does not wait for more
"$zlane" -d <slow >early &
exec 3<>slow
echo first | zstd >&3
check soon grep -q first early
exec 3>&-
check wait $!

finish
