# For tests of whole programs: a scratch folder, and checks that count. Source it, then end with `finish`.
# shellcheck shell=bash
set -u
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
passed=0
failed=0

# check COMMAND...: it must succeed.
check() {
  if "$@"; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    echo "FAILED on line ${BASH_LINENO[-2]}: $*" >&2
  fi
}

# refuses MESSAGE COMMAND...: it must exit with status 1, and say MESSAGE.
refuses() {
  local message=$1
  shift
  "$@" >/dev/null 2>"$work/.errors"
  check test $? = 1
  check grep -qF -- "$message" "$work/.errors"
}

finish() {
  echo "$passed passed, $failed failed"
  ((failed == 0))
}
