"""Compressed bytes that the library reads a part at a time: in a file, or in an array on any device."""

import contextlib
import io
import os
import stat
from collections.abc import Callable, Iterator
from typing import IO, Any, Literal, TypeAlias

from . import _native
from ._call import ArrayLike, Call, borrow, location
from ._device import CPU
from ._errors import choose

Trailing: TypeAlias = Literal["error", "ignore"]
ReadAt: TypeAlias = Callable[[int, memoryview], int]


def trailing_rule(trailing: Trailing) -> _native.Trailing:
    return choose("trailing", trailing, _native.Trailing)


class FileInput:
    """What a file that can seek has from `start` on."""

    def __init__(self, file: IO[bytes], start: int) -> None:
        self._file = file
        self._start = start
        # The library's memory is shown only to code that is known not to keep a view of it.
        self._readinto = file.readinto if type(file) in (io.BufferedReader, io.FileIO, io.BytesIO) else None  # type: ignore[attr-defined]
        file.seek(0, os.SEEK_END)
        self.native = _native.Input.file(max(file.tell() - start, 0))

    def read_at(self, position: int, room: memoryview) -> int:
        with room:
            self._file.seek(self._start + position)
            if self._readinto:
                return int(self._readinto(room))
            with memoryview(self._file.read(len(room))) as data:
                if data.nbytes > len(room):
                    raise OSError(f"the file's read() gave {data.nbytes} bytes, of {len(room)} asked for")
                room[: data.nbytes] = data.cast("B")
                return data.nbytes


@contextlib.contextmanager
def opened(data: ArrayLike, call: Call | None = None) -> Iterator[tuple[_native.Input, ReadAt | None]]:
    """A buffer, an array or a path, and the function that reads it if it is a file."""
    if isinstance(data, os.PathLike):
        path: os.PathLike[Any] = data
        if not stat.S_ISREG(os.stat(path).st_mode):  # Opening a pipe would wait for its writer.
            raise OSError(f"{os.fspath(path)!r} is not a regular file")
        with open(path, "rb", buffering=0) as file:
            source = FileInput(file, 0)
            yield source.native, source.read_at
    elif isinstance(data, str):
        raise TypeError("data must be a buffer or a DLPack array, not str: a path is a pathlib.Path")
    elif location("data", data) in (None, CPU):
        array = borrow("data", data)
        yield _native.Input.host(array._span), None
    else:
        call = call or Call(None, None, [("data", data)])
        array = call.borrow("data", data)
        if call.device.cuda:
            call.device.native.wait_for_stream(call.stream)
        yield _native.Input.device(call.device.native, array._span), None
