#!/usr/bin/env bash
# The manual's C++ compiles. Each block in these pages is a run of lines from the examples, but for its spacing.
root=$(cd "$(dirname "$0")/../.." && pwd)
pages=(docs/c.md docs/cuda.md docs/vulkan.md)
# shellcheck source=tests/programs/harness.sh
. "$root/tests/programs/harness.sh"

cat "$root"/examples/*.{?pp,c} | tr -d ' \n' >compiled
for page in "${pages[@]}"; do
  awk '/^```c(pp)?$/ { inside = 1; next } inside && /^```/ { inside = 0; print "" } inside { gsub(/ /, ""); printf "%s", $0 }' \
    "$root/$page" >blocks
  check test -s blocks
  while read -r block; do check grep -qF -- "$block" compiled; done <blocks
done

# Any other is the body of a function, or a kernel, among the names that snippet_names.hpp declares.
for page in "$root"/README.md "$root"/docs/*.md; do
  [[ " ${pages[*]} " != *" ${page#"$root"/} "* ]] || continue
  awk -v kernel="$([[ $page == */kernels.md ]] && echo 1)" '
    /^```cpp/ { inside = 1; print kernel ? "namespace zlane::dialect {" : "SNIPPET {"; next }
    inside && /^```/ { inside = 0; print kernel ? "}" : "return {}; }" }
    inside && !/^#include/ { printf "#line %d \"%s\"\n%s\n", FNR, FILENAME, $0 }' "$page"
done >snippets.cpp
check grep -q SNIPPET snippets.cpp
check c++ -std=c++20 -fsyntax-only -I"$root/include" -I"$root/src" -include "$root/tests/programs/snippet_names.hpp" snippets.cpp

finish
