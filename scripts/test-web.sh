#!/usr/bin/env bash
# Builds the browser's package, lints it, and tests it and the demo in headless Chromium. Arguments go to pytest.
# With build/dev, which scripts/test.sh --all makes, Chromium also checks every kernel's WGSL.
# ZLANE_SCREENSHOTS may name a folder for pictures of the demo, and CHROMIUM the browser.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/setup.sh
scripts/build-web.sh
install_packages chromium python3-venv
make_venv build/web/venv web/tests/requirements.txt
install_web_tools

say "Biome and TypeScript"
(cd web && biome ci --colors off --error-on-warnings)
tsc -p web/demo

[[ ! -x build/dev/bin/zlane-write-shaders ]] || export ZLANE_WRITE_SHADERS=$PWD/build/dev/bin/zlane-write-shaders
say "pytest, in Chromium"
build/web/venv/bin/python -B -m pytest -q web/tests "$@"
