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
from ._errors import DecodeError, DeviceError, byte_count
from ._feed import READ_BYTES, Feed
from ._tracebacks import raises_without_frames

Source: TypeAlias = str | bytes | os.PathLike[Any] | IO[bytes]

_BUFFER_BYTES = 1 << 18
_TEXT_CHUNK_BYTES = 1 << 16


class _RawReader(io.RawIOBase):
    closed = False  # Asked for each line, and a plain attribute answers faster than the base's property.

    def __init__(
        self,
        source: IO[bytes],
        owns_source: bool,
        call: Call,
        create: Callable[[bool], _native.StreamDecoder],
    ) -> None:
        self._source = source
        self._feed = Feed(source)
        self._owns_source = owns_source
        self.call = call
        self._create = create
        self._decoder: _native.StreamDecoder | None = None  # The first use says where its chunks should be.
        self._input = borrow("the file", b"")
        self._draining = False  # The decoder has been flushed, and may have content to give without input.
        self._chunk = _native.Span(0, 0)  # What is left of the decoder's last chunk.
        self._chunk_on_host = 0
        self._position = 0
        self._lock = threading.RLock()
        # Set while the fields above change. A signal's exception can come between any two steps of that, and
        # reading on would then repeat or skip content.
        self._midway = False

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        with self._lock:
            super().close()
            self.closed = True
            self._decoder = None
            self._input = borrow(
                "the file", b""
            )  # What the file's read() returned can be a view of its memory.
            if self._owns_source:
                self._source.close()

    @raises_without_frames
    def readinto(self, buffer: Any) -> int:
        borrowed = borrow(
            "the buffer", buffer, write=True
        )  # While this lives, no thread can move the memory.
        target = borrowed._span
        with self._lock:
            size = min(self._fill(to_host=True), target.size)
            if self._chunk_on_host:
                open_device(CPU).native.upload(target, _native.Span(self._chunk_on_host, size))
            else:
                self.call.device.native.download(target.subspan(0, size), self._chunk)
            self._advance(size)
            return size

    def readall(self) -> bytes:
        return b"".join(iter(functools.partial(self.read, READ_BYTES), b""))

    @raises_without_frames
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
        self._midway = False

    def _fill(self, to_host: bool) -> int:
        """The bytes that are ready in `_chunk`: none only at the end. `_advance` must follow."""
        if self.closed:
            raise ValueError("I/O operation on closed file")
        if self._midway:
            raise OSError(
                "an earlier read of this file was interrupted, and its place is lost: open it again"
            )
        decoder = self._decoder = self._decoder or self._create(to_host)
        # Asked first, as in the child of a fork it raises before the parent's place in the file is disturbed.
        while not decoder.done() and not self._chunk.size:
            if not self._input.nbytes and not self._draining:
                self._fetch(decoder)
            self._midway = True
            self._input = self._input[decoder.write(self._input._span) :]
            try:
                self._chunk, self._chunk_on_host = decoder.read()
            except (DecodeError, DeviceError, MemoryError):  # The decoder repeats these itself.
                self._midway = False
                raise
            self._draining = self._draining and self._chunk.size != 0
        self._midway = True
        return self._chunk.size

    def _fetch(self, decoder: _native.StreamDecoder) -> None:
        if self._feed.should_flush():
            decoder.flush()
            self._draining = True
            return
        self._midway = True
        try:
            data = self._feed.read()
        except Exception:  # Such as a socket's timeout, which takes no input.
            self._midway = False
            raise
        self._input = borrow("what the file's read() returns", data)
        if not self._input.nbytes:
            decoder.finish()


class Reader(io.BufferedReader):
    """What `open` returns in binary mode. It cannot seek."""

    closed = False  # As in `_RawReader`.

    def __init__(self, raw: _RawReader) -> None:
        super().__init__(raw, _BUFFER_BYTES)
        self._reader = raw

    def close(self) -> None:
        super().close()
        self.closed = True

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
@raises_without_frames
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
    if mode != "rt":
        return Reader(raw)
    text = io.TextIOWrapper(Reader(raw), encoding or "utf-8", errors, newline)
    text._CHUNK_SIZE = _TEXT_CHUNK_BYTES  # type: ignore[attr-defined]  # Each chunk is a call into Python.
    return text
