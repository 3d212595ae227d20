# Building the first examples outside the checkout. Source it after harness.sh, with $root set.
# shellcheck shell=bash
cp -r "${root:?}/tests/programs/consumer" .
cp "$root/examples/decompress.cpp" consumer/main.cpp
cp "$root/examples/decompress_c.c" consumer/c/main.c

# quietly COMMAND...: shows its output only if it fails.
quietly() { "$@" >log 2>&1 || { cat log && false; }; }

decodes() { cmp <(seq 1 1000) <(seq 1 1000 | zstd | "$@"); }

# builds FOLDER CMAKE-OPTION...
builds() {
  check quietly cmake -S consumer -G Ninja -B "$@"
  check quietly cmake --build "$1"
  check decodes "$1/consumer" /dev/stdin /dev/stdout
}

# serves PREFIX: an installation works through find_package and through pkg-config, for C++17 and for C.
serves() {
  local flags libraries program
  builds found -DCMAKE_PREFIX_PATH="$1"
  builds found_by_cxx17 -DCMAKE_PREFIX_PATH="$1" -DWITHOUT_CXX20=ON
  read -ra flags < <(pkg-config --cflags --libs "$(find "$1" -name zlane.pc)")
  check c++ -std=c++17 consumer/main.cpp "${flags[@]}" -o configured
  libraries=$(dirname "$(find "$1" -name pkgconfig)")
  check decodes env LD_LIBRARY_PATH="$libraries" ./configured /dev/stdin /dev/stdout

  check quietly cmake -S consumer/c -G Ninja -B found_by_c -DCMAKE_PREFIX_PATH="$1"
  check quietly cmake --build found_by_c
  check cc -std=c99 consumer/c/main.c "${flags[@]}" -o configured_for_c
  seq 1 1000 | zstd >numbers.zst
  for program in found_by_c/consumer ./configured_for_c; do
    check cmp <(seq 1 1000) <(LD_LIBRARY_PATH=$libraries "$program" numbers.zst /dev/stdout)
  done
}
