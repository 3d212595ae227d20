#!/usr/bin/env bash
# bench_test.sh ZLANE-BENCH: the benchmark runs, verifies and reports. Its timings are not looked at.
bench=("$1" --device cpu --runs 1)
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/programs/harness.sh
. "$(dirname "$0")/harness.sh"

check python3 "$root/scripts/corpus.py" corpus --mebibytes 1 --only general,assets,tables,sparse >made
mkdir own empty
seq 1 5000 >own/plain
seq 1 9000 | zstd -q -o own/packed.zst

check "${bench[@]}" --corpus corpus --total 1MiB >table 2>progress
check test "$(grep -c 'cpu [0-9.]* ms' progress)" = 19
check test "$(grep -cE '^(general|assets|tables|burst|one|mixed|sparse).*[0-9]\)' table)" = 19
check grep -q '^nvcomp .*left out' table
check grep -q '^bf16-burst left out: the corpus has no bf16/' table

check "${bench[@]}" --json --frame-size 4KiB own >json
check grep -q "\"output_bytes\": $(($(wc -c <own/plain) + $(seq 1 9000 | wc -c)))" json
check grep -q '"items": 7' json
check test "$(grep -c gigabytes_per_second json)" = 2

check "${bench[@]}" --sweep --total 64KiB own >table
check test "$(grep -c '^[0-9]* KiB .*[0-9])' table)" = 6

check "${bench[@]}" --primitives --sizes 3,12 >table
check test "$(grep -c '2^.*[0-9])' table)" = 72

check "${bench[@]}" --pipelines >table
check test "$(grep -c '^prepare .*[0-9])' table)" = 5

loading=("${1}-loading" --device cpu --runs 1)
zstd -q corpus/general/stand-in-prose -o sized.zst
cat sized.zst sized.zst >frames.zst
for job in 'sized.zst frames.zst' '--in-memory frames.zst'; do
  # shellcheck disable=SC2086
  check grep -q '"floor":.*"libzstd":.*"zlane":' <("${loading[@]}" $job)
done

refuses 'holds no data' "${bench[@]}" empty
refuses 'there is no workload fast' "${bench[@]}" --corpus corpus --only fast
head -c 100 own/packed.zst >own/cut.zst
refuses 'cut.zst is truncated' "${bench[@]}" own

finish
