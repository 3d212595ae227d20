name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    name: ${{ matrix.script }}
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        script: [scripts/test.sh --all, scripts/test-web.sh, scripts/test-d3d12.sh]
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git nodejs npm
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory "$PWD" && ${{ matrix.script }}

  windows:
    name: MSVC, on WARP
    runs-on: windows-2022
    timeout-minutes: 120
    defaults:
      run:
        shell: cmd
    env:
      VCPKG_DEFAULT_TRIPLET: x64-windows
      ZLANE_TEST_REQUIRE: d3d12
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: vcpkg install cli11 glslang[tools] gtest nlohmann-json openssl spirv-tools[tools] zstd
      - name: Build
        run: |
          call "%ProgramFiles%\Microsoft Visual Studio\2022\Enterprise\VC\Auxiliary\Build\vcvars64.bat" || exit /b 1
          cmake --preset quick --toolchain %VCPKG_INSTALLATION_ROOT%\scripts\buildsystems\vcpkg.cmake ^
            -DCMAKE_CXX_COMPILER=cl -DZLANE_BUILD_EXAMPLES=ON -DZLANE_BUILD_SIMULATOR=OFF -DZLANE_D3D12=ON || exit /b 1
          cmake --build --preset quick --target zlane-cli zlane-tests zlane-d3d12-tests zlane-bc7_load
      - run: build\quick\bin\zlane --self-test
      - run: ctest --preset quick -R "^(cpu|d3d12|embedding-d3d12)$"
