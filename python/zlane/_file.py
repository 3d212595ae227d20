"""Compressed files as file objects, in bounded memory."""

import builtins
import dataclasses
import functools
import io
import operator
import os
import threading
from collections.abc import Iterator
from typing import IO, Any, Literal, TypeAlias, TypedDict, Unpack, overload

import numpy as np

from . import _native
from ._array import Array, allocate
from ._call import ArrayLike, Call, DeviceLike, StreamLike, borrow
from ._device import CPU, open_device
from ._dictionary import Dictionary, prepare
from ._errors import UNLIMITED, DecodeError, DeviceError, byte_count, choose
from ._feed import READ_BYTES, Feed
from ._input import FileInput, Trailing, trailing_rule
from ._tracebacks import raises_without_frames

Source: TypeAlias = str | bytes | os.PathLike[Any] | IO[bytes]
SeekTable: TypeAlias = Literal["check", "trust", "ignore"]

_BUFFER_BYTES = 1 << 18
_TEXT_CHUNK_BYTES = 1 << 16
_SOUGHT_CHUNK_BYTES = 64 << 20


@dataclasses.dataclass(frozen=True)
class _Decoding:
    """The arguments of `open`, as the library takes them."""

    call: Call
    memory_budget: int
    max_output_size: int
    verify: bool
    trailing: _native.Trailing
    seek_table: _native.SeekTableUse
    dictionaries: _native.Dictionaries | None

    def stream(self, to_host: bool) -> _native.StreamDecoder:
        return _native.StreamDecoder.create(
            self.call.device.native, to_host, *self._common(), self.dictionaries
        )

    def ranges(self, source: FileInput) -> _native.RangeReader:
        device = self.call.device.native
        return _native.RangeReader.open(
            device, source.native, source.read_at, *self._common(), self.seek_table, self.dictionaries
        )

    def _common(self) -> tuple[int, int, bool, _native.Trailing]:
        return self.memory_budget, self.max_output_size, self.verify, self.trailing


class _RawReader(io.RawIOBase):
    """It reads through a stream, which suits any source, until the first seek. Then it reads ranges."""

    closed = False  # Asked for each line, and a plain attribute answers faster than the base's property.

    def __init__(self, source: IO[bytes], owns_source: bool, decoding: _Decoding) -> None:
        self._source = source
        self._feed = Feed(source)
        self._owns_source = owns_source
        self.call = decoding.call
        self._decoding = decoding
        self._start = self._feed.place()
        self._has_sought = False
        self._ranges: tuple[_native.RangeReader, FileInput] | None = None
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

    def seekable(self) -> bool:
        return self._start is not None

    def tell(self) -> int:
        return self._position

    @raises_without_frames
    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        offset = operator.index(offset)
        if whence not in (os.SEEK_SET, os.SEEK_CUR, os.SEEK_END):
            raise ValueError(f"whence is {whence}, and must be 0, 1 or 2")
        with self._lock:
            self._check_open()
            if whence == os.SEEK_END:
                offset = min(offset, 0) + self._reach(UNLIMITED)
            elif whence == os.SEEK_CUR:
                offset += self._position
            if offset != self._position or self._midway:
                self._position = self._reach(min(max(offset, 0), UNLIMITED))
                self._midway = False
            return self._position

    def close(self) -> None:
        with self._lock:
            super().close()
            self.closed = True
            self._drop_stream()
            self._ranges = None
            if self._owns_source:
                self._source.close()

    @raises_without_frames
    def readinto(self, buffer: Any) -> int:
        borrowed = borrow(
            "the buffer", buffer, write=True
        )  # While this lives, no thread can move the memory.
        target = borrowed._span
        with self._lock:
            if self._has_sought:
                # A read no larger than the buffer is that being filled, most likely for a few bytes.
                return self._read_range(target, target.size if target.size > _BUFFER_BYTES else 1)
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
            if self._has_sought:
                return self._read_sought_chunk()
            chunk = allocate(self.call.device, self._fill(to_host=False))
            if chunk.nbytes:
                with self.call.work() as work:
                    work.commands.copy(chunk._span, self._chunk)
            self._advance(chunk.nbytes)
            return chunk

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed file")

    def _check_place(self) -> None:
        self._check_open()
        if self._midway:
            raise OSError(
                "an earlier read of this file was interrupted, and its place is lost: seek, or open it again"
            )

    def _drop_stream(self) -> None:
        self._decoder = None
        self._input = borrow("the file", b"")  # What the file's read() returned can be a view of its memory.

    def _open_ranges(self) -> tuple[_native.RangeReader, FileInput]:
        if self._start is None:
            raise io.UnsupportedOperation("the compressed file cannot seek")
        if self._decoder:
            self._decoder.done()  # In the child of a fork this raises, before the parent's file is moved.
        self._has_sought = True
        if not self._ranges:
            self._drop_stream()
            source = FileInput(self._source, self._start)
            self._ranges = self._decoding.ranges(source), source
        return self._ranges

    def _reach(self, position: int) -> int:
        reader, source = self._open_ranges()
        return reader.reach(source.read_at, position)

    def _read_range(self, target: _native.Span, needed: int) -> int:
        self._check_place()
        reader, source = self._open_ranges()
        self._midway = True
        try:
            size = reader.read_some(source.read_at, self._position, target, needed)
        except Exception:  # The reader has no place of its own to lose.
            self._midway = False
            raise
        self._position += size
        self._midway = False
        return size

    def _read_sought_chunk(self) -> Array:
        most = min(_SOUGHT_CHUNK_BYTES, (self._decoding.memory_budget or UNLIMITED) // 4)
        room = borrow("the buffer", np.empty(most, np.uint8))
        size = self._read_range(room._span, most)
        try:
            chunk = allocate(self.call.device, size)
            self.call.device.native.upload(chunk._span, room._span.subspan(0, size))
        except BaseException:
            self._position -= size
            raise
        return chunk

    def _advance(self, size: int) -> None:
        self._chunk = self._chunk.subspan(size, self._chunk.size)
        self._chunk_on_host += size if self._chunk_on_host else 0
        self._position += size
        self._midway = False

    def _fill(self, to_host: bool) -> int:
        """The bytes that are ready in `_chunk`: none only at the end. `_advance` must follow."""
        self._check_place()
        decoder = self._decoder = self._decoder or self._decoding.stream(to_host)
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
    """What `open` returns in binary mode. It can seek if the compressed file can."""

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
                self.tell()  # Renews the raw file's position, which the base class keeps for `seek`.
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
    trailing: Trailing
    seek_table: SeekTable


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
    trailing: Trailing = "error",
    seek_table: SeekTable = "check",
) -> Reader | io.TextIOWrapper:
    """Opens Zstandard data for reading: as bytes in mode "r" or "rb", and as text, by default UTF-8, in "rt".

    A file object stays open afterwards. `memory_budget` bounds the decoder's memory, besides the window.
    Reading raises `DecodeError` when it reaches damage, an early end, or `max_output_size`.
    `trailing="ignore"` stops where the frames do, if other data such as padding follows them.

    It seeks if the compressed file does: by a table of the seekable format, or else by decoding up to there.
    `seek_table="trust"` spares checking the frames that are passed over, and "ignore" uses no table.
    """
    if mode not in ("r", "rb", "rt"):
        raise ValueError(f"mode is {mode!r}, and must be 'r', 'rb' or 'rt': zlane does not compress")
    if mode != "rt" and (encoding, errors, newline) != (None, None, None):
        raise ValueError("encoding, errors and newline are for mode 'rt'")
    limits = byte_count("memory_budget", memory_budget, 0), byte_count("max_output_size", max_output_size)
    rules = trailing_rule(trailing), choose("seek_table", seek_table, _native.SeekTableUse)
    call = Call(device, stream, [])
    decoding = _Decoding(call, *limits, bool(verify), *rules, prepare(dictionary, call.device))

    if isinstance(path_or_file, str | bytes | os.PathLike):
        raw = _RawReader(builtins.open(path_or_file, "rb"), True, decoding)  # noqa: SIM115
    elif hasattr(path_or_file, "read") and not isinstance(path_or_file, io.TextIOBase):
        raw = _RawReader(path_or_file, False, decoding)
    else:
        raise TypeError(f"path_or_file must be a path or a binary file, not {type(path_or_file).__name__}")
    if mode != "rt":
        return Reader(raw)
    text = io.TextIOWrapper(Reader(raw), encoding or "utf-8", errors, newline)
    text._CHUNK_SIZE = _TEXT_CHUNK_BYTES  # type: ignore[attr-defined]  # Each chunk is a call into Python.
    return text
