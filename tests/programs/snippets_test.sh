#!/usr/bin/env bash
# Each C++ block in these pages is a run of lines from the examples, but for its spacing.
root=$(cd "$(dirname "$0")/../.." && pwd)
pages=(docs/cuda.md docs/vulkan.md)
# shellcheck source=tests/programs/harness.sh
. "$root/tests/programs/harness.sh"

cat "$root"/examples/*.?pp | tr -d ' \n' >compiled
for page in "${pages[@]}"; do
  awk '/^```cpp/ { inside = 1; next } inside && /^```/ { inside = 0; print "" } inside { gsub(/ /, ""); printf "%s", $0 }' \
    "$root/$page" >blocks
  check test -s blocks
  while read -r block; do check grep -qF -- "$block" compiled; done <blocks
done

finish
