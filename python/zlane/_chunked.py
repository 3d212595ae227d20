"""What Zarr and HDF5 share: a selection of a chunked array, read by the C++ library into one array."""

import dataclasses
import math
import os
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._array import BYTE, Array, allocate, dlpack_code, wrap, wrap_numpy
from ._batch import Failure
from ._call import ArrayLike, Call, DeviceLike, StreamLike, borrow, location
from ._device import CPU, Device
from ._errors import DecodeError, Status, byte_count

CHUNK = np.dtype([(name, np.uint64) for name in ("place", "source", "start", "stop", "skipped_filters")])
"""A row for each chunk: the C++ library's `StoredChunk`."""
ABSENT = 2**64 - 1
"""As a source, for a chunk that is not stored."""
SOURCE_END = 2**64 - 1

Chunks: TypeAlias = NDArray[np.void]
Source: TypeAlias = str | bytes | NDArray[Any]
"""A file's path, or the stored bytes in an array."""


class Filter(NamedTuple):
    kind: _native.FilterKind
    element_bytes: int = 1
    block_elements: int = 0


@dataclasses.dataclass(frozen=True)
class Layout:
    """How the elements of a chunk are stored."""

    chunk_shape: tuple[int, ...]
    dtype: np.dtype[Any]
    """In the byte order of the chunks."""
    fill_value: Any
    filters: tuple[Filter, ...]
    """In the order in which they were applied."""
    order: tuple[int, ...]
    """The axes as they are stored, the slowest first."""

    @property
    def chunk_bytes(self) -> int:
        return math.prod(self.chunk_shape) * self.dtype.itemsize


def check_dtype(dtype: np.dtype[Any]) -> None:
    if dtype.hasobject or dtype.itemsize == 0 or dtype.shape:
        raise ValueError(f"zlane cannot decode the type {dtype}: it takes single elements of a fixed size")


def result_dtype(stored: np.dtype[Any]) -> np.dtype[Any]:
    """Other libraries take only the machine's byte order. A record's fields stay as they are stored."""
    return stored if stored.names or stored.isnative else stored.newbyteorder()


def _swapped_bytes(stored: np.dtype[Any], wanted: np.dtype[Any]) -> int:
    """The size of the units whose bytes are to be reversed, which is 1 if none are."""
    if stored == wanted:
        return 1
    return {"c": stored.itemsize // 2, "U": 4}.get(stored.kind, stored.itemsize)


def whole_sources(places: NDArray[np.integer[Any]]) -> Chunks:
    """Chunks that each fill a source of their own."""
    chunks = np.zeros(len(places), CHUNK)
    chunks["place"], chunks["source"], chunks["stop"] = places, np.arange(len(places)), SOURCE_END
    return chunks


def prepare_result(
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    chunk_bytes: int,
    *,
    out: ArrayLike,
    max_output_size: int | None,
    device: DeviceLike,
    stream: StreamLike,
) -> tuple[Array, Device]:
    """The array that a `read` with these arguments returns, ready to be written."""
    count = math.prod(shape)
    cap = byte_count("max_output_size", max_output_size)
    for what, size in ("the selection", count * dtype.itemsize), ("a chunk", chunk_bytes):
        if size > cap:
            message = f"{what} has {size} bytes, and max_output_size is {cap}"
            raise DecodeError(message, Status.OUTPUT_TOO_SMALL)
    if out is None:
        opened = Call(device, stream, []).device
        return allocate(opened, count, dtype, shape), opened

    call = Call(location("out", out) or CPU if device is None else device, stream, [("out", out)])
    room = call.borrow_out("out", out)
    out_shape = tuple(getattr(out, "shape", room.shape))
    same_type = room.dtype == dtype or (dlpack_code(room.dtype) or ()) == dlpack_code(dtype)
    is_bytes = (room.dtype, out_shape) == (BYTE, (count * dtype.itemsize,))
    if not is_bytes and not (same_type and out_shape in (shape, (count,))):
        raise ValueError(f"out is {room.dtype} of shape {out_shape}, and the selection is {dtype} of {shape}")
    if call.device.cuda:  # Earlier work may still be using it.
        call.device.native.wait_for_stream(call.stream)
    return wrap(room._owner, room._span, BYTE, room.device).view(dtype).reshape(shape), call.device


class Reading:
    """Fills `target` with the selected positions, from the chunks that `place` is given.

    `target` has the layout's type, in either byte order. With `fortran`, its first axis is the fastest.
    """

    def __init__(
        self, layout: Layout, positions: Sequence[range], target: Array, device: Device, fortran: bool = False
    ) -> None:
        self.layout = layout
        slices = [(along.start, len(along), along.step) for along in positions]
        self.grid = [
            np.array(_native.selected_chunks(fields, length), np.int64)
            for fields, length in zip(slices, layout.chunk_shape, strict=True)
        ]
        """For each axis, the chunks that the selection meets. A *place* counts this grid in C order."""
        self.grid_shape = tuple(map(len, self.grid))
        self._target, self._device = target, device
        # The library writes C order. Fortran order is that of the array with its axes reversed.
        self._reversed = fortran and len(slices) > 1
        axes = list(range(len(slices)))[:: -1 if self._reversed else 1]
        self._native = _native.ArrayRead.describe(
            [layout.chunk_shape[axis] for axis in axes],
            [axes[axis] for axis in layout.order],
            _swapped_bytes(layout.dtype, target.dtype),
            np.full((), layout.fill_value, target.dtype).tobytes(),
            layout.filters,
            [slices[axis] for axis in axes],
            target._span,
        )
        self._native.run(
            device.native, [], _native.Span(0, 0), False
        )  # With no chunks, it only checks all that.

    def coordinates(self, place: int) -> tuple[int, ...]:
        """Where a chunk is among all of the array's."""
        nth = np.unravel_index(place, self.grid_shape)
        return tuple(int(along[index]) for along, index in zip(self.grid, nth, strict=True))

    def place(self, sources: Sequence[Source], chunks: Chunks) -> list[Failure]:
        """Returns the chunks that failed, by their rows. They read as the fill value."""
        table = chunks
        if self._reversed:
            table = chunks.copy()
            nth = np.unravel_index(chunks["place"].astype(np.int64), self.grid_shape)
            table["place"] = np.ravel_multi_index(nth, self.grid_shape, order="F")
        native_sources = [
            borrow("a chunk", source)._span if isinstance(source, np.ndarray) else os.fsencode(source)
            for source in sources
        ]
        on_main_thread = threading.current_thread() is threading.main_thread()
        failed = self._native.run(
            self._device.native, native_sources, wrap_numpy(table)._span, on_main_thread
        )
        failures = []
        for row, code, message, _, errno in failed:
            source = sources[chunks["source"].item(row)]
            path = None if isinstance(source, np.ndarray) else source
            failures.append(Failure(row, Status(code), message, path, errno))
        return failures
