"""The other files leave WebGPU out, as the C++ suite covers it. This one tries what Python adds."""

import io
import os
import subprocess
import sys

import numpy as np
import pytest

import zlane
from conftest import usable
from samples import compress

CONTENT = b"".join(b"%d squared is %d\n" % (i, i * i) for i in range(5000))


@pytest.fixture(scope="module")
def webgpu():
    return usable("webgpu")


def listed_without_the_variable(before=""):
    source = (
        f"{before}\nimport zlane\nprint([d for d in zlane.devices() if d.id.startswith('webgpu')][0].problem)"
    )
    environment = {name: value for name, value in os.environ.items() if name != "ZLANE_WEBGPU_LIBRARY"}
    command = [sys.executable, "-c", source]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.strip()


def test_the_library_comes_from_the_wgpu_package(webgpu):
    pytest.importorskip("wgpu")
    assert listed_without_the_variable() == ""
    assert "libwgpu_native" in listed_without_the_variable("import sys; sys.modules['wgpu'] = None")


def test_decoding(webgpu):
    frame = compress(CONTENT)
    content = zlane.decompress(frame, device=webgpu)
    assert (content.device, content.numpy().tobytes()) == (webgpu, CONTENT)
    assert zlane.open(io.BytesIO(frame), device=webgpu).read() == CONTENT
    with pytest.raises(zlane.DecodeError, match="truncated"):
        zlane.decompress(frame[:-5], device=webgpu)


def test_primitives_on_what_was_decoded(webgpu):
    values = np.random.default_rng(1).integers(0, 2**32, 20_000, np.uint32)
    on_device = zlane.decompress(compress(values.tobytes()), device=webgpu).view(np.uint32)
    np.testing.assert_array_equal(zlane.scan(on_device).numpy(), values.cumsum(dtype=np.uint32))
    np.testing.assert_array_equal(zlane.sort(on_device).numpy(), np.sort(values))


def test_dlpack_names_the_device_and_shares_nothing(webgpu):
    array = zlane.decompress(compress(b"abc"), device=webgpu)
    assert array.__dlpack_device__() == (15, int(webgpu.partition(":")[2]))
    with pytest.raises(BufferError, match="cannot share memory on webgpu"):
        array.__dlpack__()
