#!/bin/sh
# DXC making SPIR-V in place of DXIL, for the build's command line. ZLANE_TEST_DXC is the real one.
exec "$ZLANE_TEST_DXC" -spirv -fspv-target-env=vulkan1.2 "$@"
