#!/usr/bin/env bash
# The Python package: pytest on a module built in build/dev, ruff, mypy, and each way to install it.
# scripts/test.sh --all runs this after it has made build/dev and found a Vulkan device.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/setup.sh
install_packages python3-dev python3-venv ccache git

here=$PWD/build/dev/python
python=$here/venv/bin/python
pip() { "$python" -m pip --quiet --disable-pip-version-check "$@"; }
make_venv "$here/venv" python/tests/requirements.txt

build dev -DZLANE_BUILD_PYTHON=ON -DPython_EXECUTABLE="$python"
rm -rf "$here/site"
cmake --install build/dev --component python --prefix "$here/site" >/dev/null

unset PYTHONDONTWRITEBYTECODE  # Or each worker of the Dask test compiles all that it imports.

say pytest
PYTHONPATH=$here/site "$python" -m pytest -q

say "ruff and mypy"
"$python" -m ruff format --check
"$python" -m ruff check
"$python" -m mypy

# These builds prove the packaging alone, so they take every short cut: no kernels, no optimiser, sources
# compiled sixteen at a time, and ccache.
say "Installing from an sdist, its wheel, and the last commit's git URL"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$python" -m build --quiet --sdist --no-isolation --outdir "$work"
export TMPDIR=$work CCACHE_BASEDIR=$work CMAKE_CXX_COMPILER_LAUNCHER=ccache
export SKBUILD_BUILD_DIR=build SKBUILD_CMAKE_BUILD_TYPE=None
export SKBUILD_CMAKE_DEFINE='ZLANE_CUDA=OFF;ZLANE_VULKAN=OFF;ZLANE_WEBGPU=OFF;CMAKE_UNITY_BUILD=ON;CMAKE_UNITY_BUILD_BATCH_SIZE=16'
alone=(--no-deps --no-build-isolation --no-cache-dir)
pip wheel "${alone[@]}" --wheel-dir "$work" "$work"/*.tar.gz
for source in "$work"/*.whl "git+file://$PWD"; do
  pip install "${alone[@]}" --target "$work/site" "$source"
  PYTHONPATH=$work/site "$python" python/tests/installed.py
  rm -rf "$work/site"
done
