#!/usr/bin/env bash
# Installs what is missing, and builds the browser's package into web/dist. `npm install path/to/web` then takes it.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/setup.sh
install_packages cmake ninja-build glslang-tools spirv-tools python3
install_web_tools

say "Building build/web"
emcmake cmake --preset web -DZLANE_WERROR="${CI:-false}" 2>&1 | sed -n 's/^-- zlane: /   /p; /Error/,$p'
cmake --build --preset web
rm -rf web/dist
tsc -p web
cp build/web/bin/zlane.wasm LICENSE web/dist
say "web/dist is ready. For the demo, serve web/ and open /demo/: python3 -m http.server -b localhost -d web"
