#!/usr/bin/env bash
# scripts/fuzz.sh SECONDS [TARGET...]: fuzzes chunks, cpu, dictionary, stream and kernels, each for that long.
# Corpora and findings stay in build/fuzz. ZLANE_TEST_DATA adds other people's small files to the seeds.
set -euo pipefail
seconds=${1:?how many seconds for each target?}
shift
(($#)) || set -- chunks cpu dictionary stream kernels
[[ -z ${ZLANE_TEST_DATA:-} ]] || ZLANE_TEST_DATA=$(realpath -e -- "$ZLANE_TEST_DATA")
cd "$(dirname "$0")/.."
. scripts/setup.sh

install_packages "${build_packages[@]}" "${test_packages[@]}" clang libclang-rt-dev
install_zstd
cmake --preset fuzz -DZLANE_ZSTD_INCLUDE="$zlane_zstd/include" -DZLANE_ZSTD_LIBRARY="$zlane_zstd/lib/libzstd.a" >/dev/null
cmake --build build/fuzz --target "${@/#/zlane-fuzz-}"

# with_dictionary DICTIONARY FRAME: a skippable frame that holds the first, and then the second.
with_dictionary() {
  local size
  size=$(wc -c <"$1")
  printf '%b' "\\x50\\x2A\\x4D\\x18$(printf '\\x%02x' $((size % 256)) $((size / 256)) 0 0)"
  cat "$1" "$2"
}

seeds=build/fuzz/seeds
rm -rf $seeds && mkdir -p $seeds
"$zlane_zstd/bin/zstd" -q --train --maxdict=1000 -B500 docs/*.md -o build/fuzz/trained -f
for page in docs/*.md; do
  for level in 1 19; do
    seed=$seeds/$(basename "$page").$level
    head -c 3000 "$page" | "$zlane_zstd/bin/zstd" -$level --zstd=wlog=10 >"$seed"
    with_dictionary build/fuzz/trained <(head -c 3000 "$page" | "$zlane_zstd/bin/zstd" -$level -D build/fuzz/trained) >"$seed.trained"
    with_dictionary LICENSE <(cat LICENSE "$page" | head -c 2500 | "$zlane_zstd/bin/zstd" -$level --zstd=wlog=10 -D LICENSE) >"$seed.raw"
  done
done
[[ -z ${ZLANE_TEST_DATA:-} ]] || find "$ZLANE_TEST_DATA/zstd" -name '*.zst' -size -3000c -exec install -m 644 -t $seeds --backup=numbered {} +
[[ -z ${ZLANE_TEST_DATA:-} ]] || install -m 644 -t $seeds "$ZLANE_TEST_DATA"/containers/blosc/*

for target; do
  mkdir -p "build/fuzz/corpus/$target"
  "build/fuzz/bin/zlane-fuzz-$target" "build/fuzz/corpus/$target" $seeds -max_len=3000 -max_total_time="$seconds" \
    -artifact_prefix="build/fuzz/$target-" -print_final_stats=1
done
