"""No exception keeps the caller's buffer exported. Closing an `mmap` fails if one does."""

import concurrent.futures
import contextlib
import gc
import io
import mmap

import numpy as np
import pytest

import zlane
from samples import OnlyDLPack, compress, text, with_wrong_checksum

GOOD = compress(text(3000))
CUT = GOOD[:-2]


@pytest.fixture
def memory():
    gc.disable()  # A reference cycle must not pass because a collection happened to come in time.
    mapped = mmap.mmap(-1, 4096)
    mapped.write(CUT)
    yield mapped
    gc.enable()


def part(memory):
    return memoryview(memory)[: len(CUT)]


class GivesViews(io.RawIOBase):
    def __init__(self, memory):
        self._memory = memory

    def read(self, size):
        return memoryview(self._memory)


def read_views(memory):
    with zlane.open(GivesViews(memory), device="cpu") as file:
        file.read()


CALLS = {
    "data": lambda m: zlane.decompress(m, device="cpu"),
    "a view": lambda m: zlane.decompress(part(m), device="cpu"),
    "DLPack": lambda m: zlane.decompress(OnlyDLPack(np.frombuffer(m, np.uint8))),
    "offsets": lambda m: zlane.decompress_batch(m, [0, len(CUT)], device="cpu"),
    "bad offsets": lambda m: zlane.decompress_batch(m, np.frombuffer(m, np.int64), device="cpu"),
    "a list": lambda m: zlane.decompress_batch([GOOD, part(m)], device="cpu"),
    "a bad item": lambda m: zlane.decompress_batch([part(m), 5], device="cpu"),
    "out": lambda m: zlane.decompress(CUT, out=m),
    "a bad out": lambda m: zlane.decompress_batch([part(m), GOOD], out=[bytearray(1), b"read-only"]),
    "a bad option": lambda m: zlane.decompress_batch([part(m)], align=3, device="cpu"),
    "a result": lambda m: zlane.decompress(GOOD, out=m).view("S7"),
    "a batch": lambda m: zlane.decompress_batch([GOOD], out=m)[1],
    "a dictionary": lambda m: zlane.Dictionary(memoryview(m)[::2]),
    "scan": lambda m: zlane.scan(m, device="cpu"),
    "sort": lambda m: zlane.sort(m, device="cpu"),
    "compact": lambda m: zlane.compact(m, m, device="cpu"),
    "open": lambda m: zlane.open(5, dictionary=part(m), device="cpu"),
    "readinto": lambda m: zlane.open(io.BytesIO(CUT), device="cpu").raw.readinto(part(m)),
    "a file's views": read_views,
}


@pytest.mark.parametrize("name", CALLS)
def test_an_exception_lets_go(memory, name):
    with pytest.raises((ValueError, TypeError, IndexError)) as kept:
        CALLS[name](memory)
    memory.close()
    assert str(kept.value)


@pytest.mark.parametrize("name", ["data", "out"])
def test_a_future_that_failed_lets_go(memory, name):
    for _ in range(20):
        future = zlane.decompress(**{"data": CUT, name: memory}, device="cpu", wait=False)
        assert isinstance(future.exception(), zlane.DecodeError)
        memory.resize(4096)  # This fails too while there is a view.


def test_a_future_that_succeeded_lets_go_of_its_input(memory):
    memory[: len(GOOD)] = GOOD
    future = zlane.decompress_batch(memory, [0, len(GOOD)], device="cpu", wait=False)
    assert future.result().sizes.tolist() == [3000]
    memory.close()


def test_a_cancelled_future_lets_go_while_it_is_still_queued(memory):
    frames = [with_wrong_checksum(bytes(16 << 20))] * 100_000
    endless = zlane.decompress_batch(frames, out=bytearray(16 << 20), errors="status", wait=False)
    try:
        behind = zlane.decompress(memory, device="cpu", wait=False)
        assert behind.cancel()
        memory.close()
    finally:
        endless.cancel()
    assert not concurrent.futures.wait([endless, behind], timeout=60).not_done


def test_an_error_in_other_code_says_where_it_arose(memory):
    class Broken(OnlyDLPack):
        def __init__(self):
            self.__dlpack_device__ = lambda: (1, 0)

        def __dlpack__(self, **options):
            raise TypeError("broken")

    with pytest.raises(TypeError, match="broken") as kept:
        zlane.decompress_batch([part(memory), Broken()])
    memory.close()
    assert "in __dlpack__" in kept.value.__notes__[0]


def test_the_exception_that_the_caller_is_handling_keeps_its_traceback():
    try:
        raise KeyError
    except KeyError as own:
        with contextlib.suppress(zlane.DecodeError):
            zlane.decompress(CUT, device="cpu")
        traceback = own.__traceback__
    assert traceback is not None
