#!/usr/bin/env bash
# scripts/demo.sh [FILE.zst]: builds zlane, decodes a file, and checks the result against zstd.
set -euo pipefail
input=${1:+$(realpath -e -- "$1")}
cd "$(dirname "$0")/.."
. scripts/setup.sh

install_packages "${build_packages[@]}"
build release
zlane=build/release/bin/zlane
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ -z $input ]]; then
  input=$work/sample.tar.zst
  say "Compressing up to 256 MiB of this machine's headers and programs"
  { tar -C /usr -c include bin lib 2>/dev/null || true; } | head -c 256M | zstd -q -T0 -o "$input"
fi

say Devices
$zlane --list-devices
say "Decoding. A GPU is started only for a file large enough to repay that"
$zlane -dv -o "$work/content" "$input"
zstd -dcq --long=31 "$input" | cmp - "$work/content"
say "The content is the same as zstd's"
