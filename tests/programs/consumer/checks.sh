# Building the one-call example outside the checkout. Source it after harness.sh, with $root set.
# shellcheck shell=bash
cp -r "${root:?}/tests/programs/consumer" .
cp "$root/examples/decompress.cpp" consumer/main.cpp

# quietly COMMAND...: shows its output only if it fails.
quietly() { "$@" >log 2>&1 || { cat log && false; }; }

decodes() { cmp <(seq 1 1000) <(seq 1 1000 | zstd | "$@"); }

# builds FOLDER CMAKE-OPTION...
builds() {
  check quietly cmake -S consumer -G Ninja -B "$@"
  check quietly cmake --build "$1"
  check decodes "$1/consumer" /dev/stdin /dev/stdout
}

# serves PREFIX: an installation works through find_package and through pkg-config.
serves() {
  local flags
  builds found -DCMAKE_PREFIX_PATH="$1"
  read -ra flags < <(pkg-config --cflags --libs "$(find "$1" -name zlane.pc)")
  check c++ -std=c++20 consumer/main.cpp "${flags[@]}" -o configured
  check decodes env LD_LIBRARY_PATH="$(dirname "$(find "$1" -name pkgconfig)")" ./configured /dev/stdin /dev/stdout
}
