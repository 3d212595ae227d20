"""The interpreter exits while daemon threads are inside zlane."""

import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import contextlib, io, sys, threading, time
import numpy as np
import zlane
from samples import compress, text, with_wrong_checksum

device = sys.argv[1]
frame, keys = compress(text(50_000)), np.arange(5000)
damaged = with_wrong_checksum(bytes(16 << 20))


class Slow(bytearray):
    def __del__(self):
        time.sleep(0.01)  # This gives the GIL up under a native destructor.


class SlowProducer:
    def __dlpack_device__(self):
        return 1, 0

    def __dlpack__(self, **options):
        return np.frombuffer(Slow(16), np.int32).__dlpack__(**options)


def slowly(function):
    def call(*arguments):
        time.sleep(0.01)  # This gives the GIL up in Python code that native code has called.
        return function(*arguments)

    return call


zlane._call.Work.scratch = slowly(zlane._call.Work.scratch)
zlane.DeviceError.__init__ = slowly(RuntimeError.__init__)


def fail():
    with contextlib.suppress(zlane.DeviceError):
        zlane.decompress(frame, device="cuda:99")


def in_background():
    with contextlib.suppress(RuntimeError):  # The executor takes no work once Python is exiting.
        zlane.decompress(frame, device=device, wait=False).result()


def endless():
    began.release()
    zlane.decompress_batch([damaged] * 100_000, out=bytearray(16 << 20), errors="status")


def repeat(call):
    try:
        call()
    finally:
        began.release()
    while True:
        call()


class Lingers:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)  # Python is exiting by now, and this lets every thread ask for the GIL.


calls = [
    lambda: zlane.decompress(frame, device=device).tobytes(),
    lambda: zlane._native.Load([Slow(frame)], np.ndarray),
    lambda: zlane.open(io.BytesIO(frame), device=device).read(),
    lambda: zlane.sort(keys, device=device),
    lambda: zlane.scan(SlowProducer(), device=device),
    lambda: zlane.decompress(frame, dictionary=b"some words", device=device),
    zlane.empty_cache,
    fail,
    in_background,
    endless,
]
zlane.decompress(frame, device=device)
zlane.decompress(frame, device="cpu")
began = threading.Semaphore(0)
for call in calls:
    threading.Thread(target=repeat, args=[call], daemon=True).start()
for call in calls:
    began.acquire()
sys.modules["lingers"] = Lingers()
sys.exit(7)
"""


@pytest.mark.parametrize("attempt", range(2))
def test_the_exit_status_is_the_programs_own(device, attempt):
    command = [
        sys.executable,
        "-c",
        f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n{PROGRAM}",
    ]
    ended = subprocess.run([*command, device], capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (7, "")
