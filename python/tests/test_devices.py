import concurrent.futures
import subprocess
import sys
import textwrap
import threading
import time

import numpy as np
import pytest

import zlane
from samples import OnlyDLPack, compress, on, text

CONTENT = text(5000)
FRAME = compress(CONTENT)


def run_python(source):
    """In a process that has opened no device."""
    program = f"import sys, zlane\nFRAME, CONTENT = {FRAME!r}, {CONTENT!r}\n{textwrap.dedent(source)}"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_the_list_names_every_api():
    listed = zlane.devices()
    assert {info.id.partition(":")[0] for info in listed} == {"cuda", "vulkan", "webgpu", "cpu"}
    assert (listed[-1].id, listed[-1].problem, listed[-1].limitation) == ("cpu", "", "")
    assert zlane.decompress(FRAME, device=listed[-1]).device == "cpu"


def test_the_default_is_the_device_of_the_input_or_else_the_best(device):
    best = next(info.id for info in zlane.devices() if not (info.problem or info.limitation or info.software))
    assert zlane.decompress(FRAME).device == best
    assert zlane.decompress(np.frombuffer(FRAME, np.uint8)).device == "cpu"
    assert zlane.decompress(np.frombuffer(FRAME, np.uint8), device="auto").device == best
    for name in None, device.partition(":")[0]:
        assert zlane.decompress(on(device, FRAME), device=name).device == device


def test_an_array_on_the_wrong_device(gpu):
    with pytest.raises(ValueError, match=f"data is on {gpu}, and the operation runs on cpu"):
        zlane.decompress(on(gpu, FRAME), device="cpu")
    with pytest.raises(ValueError, match=f"data is on {gpu}, and the operation runs on cpu"):
        zlane.decompress(on(gpu, FRAME), out=bytearray(len(CONTENT)))
    with pytest.raises(ValueError, match=f"out is on cpu, and the operation runs on {gpu}"):
        zlane.decompress(FRAME, out=bytearray(len(CONTENT)), device=gpu)


def test_an_array_of_another_api():
    rocm = OnlyDLPack(np.zeros(1))
    rocm.__dlpack_device__ = lambda: (10, 0)
    with pytest.raises(ValueError, match="x is on DLPack device type 10"):
        zlane.scan(rocm)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"device": "gpu"}, ValueError, "a device is auto, cpu, cuda"),
        ({"device": 0}, TypeError, "device must be a name"),
        ({"device": "cuda:99"}, zlane.DeviceError, "cannot open device 'cuda:99'"),
        ({"device": "cpu", "stream": 0}, ValueError, "stream is for CUDA"),
        ({"stream": "default"}, TypeError, "stream must be a CUDA stream"),
        ({"stream": -1}, ValueError, "stream is -1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        zlane.decompress(FRAME, **options)


def test_more_memory_than_the_device_has(gpu):
    with pytest.raises(MemoryError, match="cannot allocate"):
        zlane.decompress_batch([on(gpu, FRAME)], size_hint=2**40)
    assert zlane.decompress(FRAME, device=gpu).tobytes() == CONTENT


def test_threads_share_a_device(device):
    items = [text(3000 + 100 * seed, seed) for seed in range(24)]
    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda item: on(device, item).tobytes(), items)) == items


def test_other_threads_run_during_a_call():
    frames = compress(text(1 << 20)) * 16

    def seen_half_done():
        out = np.zeros(16 << 20, np.uint8)
        worker = threading.Thread(target=zlane.decompress, args=[frames], kwargs={"out": out})
        seen = False
        worker.start()
        while worker.is_alive() and not seen:
            first, last = out[:: len(out) - 1].tolist()
            seen = first != 0 and last == 0
            time.sleep(0)
        worker.join()
        return seen

    assert any(seen_half_done() for _ in range(50))  # A busy machine may not run this thread in time.


def test_no_framework_is_imported(tmp_path, monkeypatch):
    for name in "torch", "cupy", "zarr":  # Found ahead of the real ones, installed or not.
        (tmp_path / f"{name}.py").write_text("print(__name__)")
    monkeypatch.chdir(tmp_path)
    assert run_python("zlane.decompress(FRAME).numpy(); print('done'); import torch") == ["done", "torch"]


def test_after_a_fork(gpu):
    assert run_python(f"""
        import io, os
        def attempt(what):
            try:
                print(what())
            except RuntimeError as error:
                print("fork" in str(error))
        on_host, on_gpu = (zlane.decompress(FRAME, device=name) for name in ("cpu", "{gpu}"))
        file = zlane.open(io.BytesIO(FRAME * 100), device="{gpu}")
        file.read(1)
        if os.fork() == 0:
            attempt(lambda: on_host.tobytes() == CONTENT)
            attempt(lambda: (zlane.decompress(FRAME).device, zlane.decompress(FRAME).tobytes() == CONTENT))
            attempt(lambda: zlane.decompress(FRAME, device="{gpu}"))
            attempt(on_gpu.tobytes)
            attempt(file.read)
            del on_gpu, file
            sys.stdout.flush()
            os._exit(0)
        print(os.wait()[1], on_gpu.tobytes() == CONTENT, file.read() == (CONTENT * 100)[1:])
    """) == ["True", "('cpu', True)", "True", "True", "True", "0 True True"]


def test_a_child_can_open_a_gpu_that_its_parent_did_not(gpu):
    assert run_python(f"""
        import os
        zlane.decompress(FRAME, device="cpu")
        if os.fork() == 0:
            os._exit(zlane.decompress(FRAME, device="{gpu}").tobytes() != CONTENT)
        print(os.wait()[1])
    """) == ["0"]
