#!/usr/bin/env bash
# install_test.sh BUILD-FOLDER: a program outside the checkout builds against an installed zlane, and runs.
build=$1
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/programs/harness.sh
. "$here/harness.sh"

cp -r "$here/consumer" .
check cmake --install "$build" --prefix "$work/prefix"
check test -x prefix/bin/zlane
check cmake -S consumer -B built -DCMAKE_PREFIX_PATH="$work/prefix" -G Ninja
check cmake --build built
check cmp <(seq 1 1000) <(seq 1 1000 | zstd | built/consumer)

finish
