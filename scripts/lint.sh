#!/usr/bin/env bash
# clang-format, clang-tidy and shellcheck over everything. Needs build/dev, which scripts/test.sh --all makes.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/setup.sh
install_packages clang-format clang-tidy shellcheck

say clang-format
git ls-files -z '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror

say shellcheck
git ls-files -z '*.sh' '*.bash' .ci/run | xargs -0 shellcheck -x

# Kernels are linted as the simulator compiles them, and tests through their unity files.
say clang-tidy
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/dev/compile_commands.json | grep -v '\.embedded\.cpp$' |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy -p build/dev --quiet 2>&1 | sed '/ warnings\? generated\.$/d'
