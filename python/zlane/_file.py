"""Compressed files as file objects, in bounded memory."""

import builtins
import functools
import io
import os
import threading
from collections.abc import Callable, Iterator
from typing import IO, Any, Literal, TypeAlias, TypedDict, Unpack, overload

from . import _native
from ._array import Array, allocate
from ._call import ArrayLike, Call, DeviceLike, StreamLike, borrow
from ._device import CPU, open_device
from ._dictionary import Dictionary, prepare
from ._errors import byte_count

Source: TypeAlias = str | bytes | os.PathLike[Any] | IO[bytes]

_READ_BYTES = 1 << 20
_BUFFER_BYTES = 1 << 18


class _RawReader(io.RawIOBase):
    def __init__(
        self,
        source: IO[bytes],
        owns_source: bool,
        call: Call,
        create: Callable[[bool], _native.StreamDecoder],
    ) -> None:
        self._source = source
        self._owns_source = owns_source
        self.call = call
        self._create = create
        self._decoder: _native.StreamDecoder | None = None  # The first use says where its chunks should be.
        self._input = borrow("the file", b"")
        self._chunk = _native.Span(0, 0)  # What is left of the decoder's last chunk.
        self._chunk_on_host = 0
        self._position = 0
        self._lock = threading.RLock()

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        with self._lock:
            super().close()
            self._decoder = None
            if self._owns_source:
                self._source.close()

    def readinto(self, buffer: Any) -> int:
        target = borrow("the buffer", buffer, write=True)._span
        with self._lock:
            size = min(self._fill(to_host=True), target.size)
            if self._chunk_on_host:
                open_device(CPU).native.upload(target, _native.Span(self._chunk_on_host, size))
            else:
                self.call.device.native.download(target.subspan(0, size), self._chunk)
            self._advance(size)
            return size

    def readall(self) -> bytes:
        return b"".join(iter(functools.partial(self.read, _READ_BYTES), b""))

    def read_chunk(self) -> Array:
        """A copy, as the decoder will reuse its memory. Empty at the end."""
        with self._lock:
            chunk = allocate(self.call.device, self._fill(to_host=False))
            if chunk.nbytes:
                with self.call.work() as work:
                    work.commands.copy(chunk._span, self._chunk)
            self._advance(chunk.nbytes)
            return chunk

    def _advance(self, size: int) -> None:
        self._chunk = self._chunk.subspan(size, self._chunk.size)
        self._chunk_on_host += size if self._chunk_on_host else 0
        self._position += size

    def _fill(self, to_host: bool) -> int:
        """The bytes that are ready in `_chunk`: none only at the end."""
        if self.closed:
            raise ValueError("I/O operation on closed file")
        decoder = self._decoder = self._decoder or self._create(to_host)
        # Asked first, as in the child of a fork it raises before the parent's place in the file is disturbed.
        while not decoder.done() and not self._chunk.size:
            if not self._input.nbytes:
                self._input = borrow("what the file's read() returns", self._source.read(_READ_BYTES))
                if not self._input.nbytes:
                    decoder.finish()
            self._input = self._input[decoder.write(self._input._span) :]
            self._chunk, self._chunk_on_host = decoder.read()
        return self._chunk.size


class Reader(io.BufferedReader):
    """What `open` returns in binary mode. It cannot seek."""

    def __init__(self, raw: _RawReader) -> None:
        super().__init__(raw, _BUFFER_BYTES)
        self._reader = raw

    def chunks(self) -> Iterator[Array]:
        """The rest of the content, as arrays of bytes on the device. Each is the caller's to keep."""
        while True:
            if buffered := self._reader.tell() - self.tell():
                yield self._reader.call.to_device(borrow("the buffer", bytearray(self.read(buffered))))
            elif chunk := self._reader.read_chunk():
                yield chunk
            else:
                return


class _Options(TypedDict, total=False):
    dictionary: Dictionary | ArrayLike
    max_output_size: int | None
    memory_budget: int | None
    verify: bool
    device: DeviceLike
    stream: StreamLike


@overload
def open(path_or_file: Source, mode: Literal["r", "rb"] = "rb", **options: Unpack[_Options]) -> Reader: ...
@overload
def open(
    path_or_file: Source,
    mode: Literal["rt"],
    *,
    encoding: str | None = "utf-8",
    errors: str | None = None,
    newline: str | None = None,
    **options: Unpack[_Options],
) -> io.TextIOWrapper: ...
def open(
    path_or_file: Source,
    mode: str = "rb",
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    dictionary: Dictionary | ArrayLike = None,
    max_output_size: int | None = None,
    memory_budget: int | None = None,
    verify: bool = True,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Reader | io.TextIOWrapper:
    """Opens Zstandard data for reading: as bytes in mode "r" or "rb", and as text, by default UTF-8, in "rt".

    A file object stays open afterwards. `memory_budget` bounds the decoder's memory, besides the window.
    Reading raises `DecodeError` when it reaches damage, an early end, or `max_output_size`.
    """
    if mode not in ("r", "rb", "rt"):
        raise ValueError(f"mode is {mode!r}, and must be 'r', 'rb' or 'rt': zlane does not compress")
    if mode != "rt" and (encoding, errors, newline) != (None, None, None):
        raise ValueError("encoding, errors and newline are for mode 'rt'")
    limits = byte_count("memory_budget", memory_budget, 0), byte_count("max_output_size", max_output_size)
    call = Call(device, stream, [])
    dictionaries = prepare(dictionary, call.device)

    def create(to_host: bool) -> _native.StreamDecoder:
        return _native.StreamDecoder.create(call.device.native, to_host, *limits, bool(verify), dictionaries)

    if isinstance(path_or_file, str | bytes | os.PathLike):
        raw = _RawReader(builtins.open(path_or_file, "rb"), True, call, create)  # noqa: SIM115
    elif hasattr(path_or_file, "read") and not isinstance(path_or_file, io.TextIOBase):
        raw = _RawReader(path_or_file, False, call, create)
    else:
        raise TypeError(f"path_or_file must be a path or a binary file, not {type(path_or_file).__name__}")
    reader = Reader(raw)
    return io.TextIOWrapper(reader, encoding or "utf-8", errors, newline) if mode == "rt" else reader
