"""The path of `zlane.zarr.read`, for a read that Zarr has already split into chunks for its pipeline."""

import asyncio
import contextlib
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from zarr.codecs._v2 import V2Codec
from zarr.storage import StorePath

from ._array import Array, allocate
from ._call import Call
from ._chunked import Layout, Reading
from ._dask import own_device
from ._device import CPU, Device, open_device
from ._errors import DecodeError, Status
from ._native import FilterKind
from ._zarr_layout import Sharding, format_2_layout, format_3_layout
from ._zarr_sizes import configured_limit
from ._zarr_store import StoreReading


def _layout_of(codecs: Sequence[Any], spec: Any) -> tuple[Layout, Sharding | None]:
    if isinstance(codecs[0], V2Codec):
        return format_2_layout(codecs[0], spec.shape, spec.dtype, spec.fill_value, spec.order), None
    return format_3_layout(codecs, spec.shape, spec.dtype, spec.fill_value)


def _start_of(index: Any) -> int:
    return int(index.start or 0 if isinstance(index, slice) else index)


def _recover_positions(chunks: Sequence[Any], shape: tuple[int, ...]) -> list[range]:
    """The selection, in an array that starts with the first chunk."""
    first = chunks[0][2]
    if not isinstance(first, tuple) or not all(isinstance(i, slice | int | np.integer) for i in first):
        raise ValueError("the selection has more than integers and slices")
    if sum(isinstance(index, slice) for index in first) != len(shape):
        raise ValueError("the result has other axes than the selection")
    lengths = iter(shape)
    positions = []
    for index in first:
        step, count = (index.step or 1, next(lengths)) if isinstance(index, slice) else (1, 1)
        positions.append(range(_start_of(index), _start_of(index) + step * count, step))
    return positions


def _check_regular(chunks: Sequence[Any], positions: Sequence[range], grid: Sequence[Any]) -> None:
    """A pipeline is not told the grid. It will do if each chunk starts where a regular grid's would."""
    shape = chunks[0][1].shape
    starts = [
        [along.start, *((along.start - numbers[1:] * length) % along.step).tolist()]
        for along, numbers, length in zip(positions, grid, shape, strict=True)
    ]
    if math.prod(map(len, starts)) != len(chunks) or any(
        spec.shape != shape or tuple(map(_start_of, inside)) != expected
        for (_, spec, inside, *_), expected in zip(chunks, itertools.product(*starts), strict=True)
    ):
        raise ValueError("the chunks differ in shape")


class DirectRead:
    """Raises `ValueError` or `MemoryError`, having read nothing, if the read is one for Zarr's own path."""

    def __init__(self, codecs: Sequence[Any], chunks: Sequence[Any], out: Any, device: str) -> None:
        getter, spec, *_ = chunks[0]
        if not isinstance(getter, StorePath):
            raise ValueError("the chunks are inside a shard that Zarr is reading")
        layout, sharding = _layout_of(codecs, spec)
        limit = configured_limit()
        if out.dtype != spec.dtype.to_native_dtype() or (limit and layout.chunk_bytes > limit.nbytes):
            raise ValueError("the elements are to be converted, or the chunks are too large")
        positions = _recover_positions(chunks, out.shape)

        array = out.as_ndarray_like()
        if not hasattr(array, "flags") or not hasattr(array, "__dlpack_device__"):
            raise ValueError("the result is neither NumPy's nor CuPy's")
        fortran = not array.flags.c_contiguous
        self._device, self._out, self._target = self._choose_target(array.T if fortran else array, device)
        self._is_blosc = any(step.kind is FilterKind.blosc for step in layout.filters)
        reading = Reading(layout, positions, self._target, self._device, fortran)
        self._stored = StoreReading(reading, sharding, getter.store)
        _check_regular(chunks, positions, self._stored.grid)
        self._keys: list[str] = [getter.path for getter, *_ in chunks]

    @staticmethod
    def _choose_target(array: Any, device: str) -> tuple[Device, Array, Array]:
        """The device, the memory of the result, and that for the device to write."""
        call = Call(None, None, [("out", array)])
        out = call.borrow_out("out", array)
        if call.device.cuda:  # CuPy may have reused memory that earlier work has yet to leave.
            call.device.native.wait_for_stream(call.stream)
        opened = open_device(own_device(device)) if out.device == CPU else call.device
        return opened, out, out if opened.id == out.device else allocate(opened, len(out), out.dtype)

    async def run(self) -> tuple[dict[str, str], ...] | None:
        """Returns what Zarr expects of a pipeline, or None if a chunk turns out to need Zarr's codec."""
        try:
            await self._place_all()
        except DecodeError as error:
            # A Blosc chunk names its own compressor, which need not be the one in the metadata.
            if self._is_blosc and error.status == Status.NOT_ZSTANDARD:
                return None
            raise
        if self._target is not self._out:
            await asyncio.to_thread(self._download)
        return tuple(
            {"status": "missing" if key in self._stored.missing else "present"} for key in self._keys
        )

    async def _place_all(self) -> None:
        if self._stored.is_local:
            await asyncio.to_thread(self._stored.place_files, self._keys)
            return
        async with contextlib.aclosing(self._stored.batches(self._keys)) as batches:
            async for batch in batches:
                await asyncio.to_thread(self._stored.place, batch)

    def _download(self) -> None:
        self._device.native.download(self._out._span, self._target._span)
