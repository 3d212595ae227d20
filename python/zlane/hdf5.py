"""Reads HDF5 datasets that are compressed with Zstandard. It needs the extra `zlane[hdf5]`, and no plugin."""

import itertools
import math
import os
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

from ._array import Array, wrap_numpy
from ._call import ArrayLike, DeviceLike, StreamLike
from ._chunked import (
    ABSENT,
    CHUNK,
    Chunks,
    Filter,
    Layout,
    Reading,
    Source,
    check_dtype,
    prepare_result,
    result_dtype,
    whole_sources,
)
from ._native import FilterKind
from ._selection import SelectionLike, select
from ._tracebacks import raises_without_frames

__all__ = ["read"]

_SHUFFLE, _FLETCHER32, _BLOSC, _BITSHUFFLE, _ZSTD = 2, 3, 32001, 32008, 32015
_BLOSC_CODECS = dict(enumerate(["blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"]))
_BITSHUFFLE_CODECS = {0: "nothing", 2: "lz4", 3: "zstd"}

# What a batch of chunks may hold, if they have to come through h5py.
_BATCH_BYTES = 256 << 20
_BATCH_CHUNKS = 1 << 14


@raises_without_frames
def read(
    dataset: h5py.Dataset,
    selection: SelectionLike = ...,
    *,
    device: DeviceLike = None,
    out: ArrayLike = None,
    max_output_size: int | None = None,
    stream: StreamLike = None,
) -> Array:
    """`dataset[selection]` as an array on the device, in the machine's byte order.

    A selection has integers, slices and `...`. `out` has its shape and type. `max_output_size` caps both it
    and a chunk. Raises `ValueError` for a filter or type that zlane cannot decode, and `DecodeError` for
    damage.
    """
    if not isinstance(dataset, h5py.Dataset):
        raise TypeError(f"dataset must be an h5py.Dataset, not {type(dataset).__name__}")
    if dataset.shape is None:
        raise ValueError(f"{dataset.name!r} has no elements and no shape: it is an h5py.Empty")
    check_dtype(dataset.dtype)
    layout = _layout_of(dataset)
    positions, shape = select(selection, dataset.shape)
    dtype = result_dtype(dataset.dtype)
    options: dict[str, Any] = {
        "out": out,
        "max_output_size": max_output_size,
        "device": device,
        "stream": stream,
    }
    result, opened = prepare_result(shape, dtype, layout.chunk_bytes if layout else 0, **options)
    if not result.nbytes:
        return result
    if layout is None:
        host = np.require(dataset[tuple(slice(p.start, p.stop, p.step) for p in positions)], dtype, "C")
        opened.native.upload(result._span, wrap_numpy(host)._span)
        return result

    reading = Reading(layout, positions, result, opened)
    path = _path_to_read(dataset, reading)
    for sources, chunks in (
        [([path], _list_chunks(dataset, reading))] if path else _fetch_chunks(dataset, reading)
    ):
        for failure in reading.place(sources, chunks):
            corner = _corner(reading, reading.coordinates(chunks["place"].item(failure.index)))
            raise failure.error_about([f"the chunk of {dataset.name!r} at {corner}"])
    return result


def _filter_of(code: int, settings: tuple[int, ...], name: bytes) -> Filter:
    setting = dict(enumerate(settings)).get  # Older writers store fewer.
    plain = {_FLETCHER32: FilterKind.fletcher32, _ZSTD: FilterKind.zstd}
    if code in plain:
        return Filter(plain[code])
    if code == _SHUFFLE:
        return Filter(FilterKind.shuffle, setting(0, 1))
    if code == _BLOSC:
        if (inner := _BLOSC_CODECS.get(setting(6, 0), "an unknown codec")) == "zstd":
            return Filter(FilterKind.blosc)
        raise ValueError(f"zlane cannot decode the filter 'blosc' with {inner} inside")
    if code == _BITSHUFFLE:
        inner = _BITSHUFFLE_CODECS.get(setting(4, 0), "an unknown codec")
        if inner == "nothing":
            return Filter(FilterKind.bitshuffle, setting(2, 0), setting(3, 0))
        if inner == "zstd":  # Each chunk states its own block size.
            return Filter(FilterKind.bitshuffle_zstd, setting(2, 0))
        raise ValueError(f"zlane cannot decode the filter 'bitshuffle' with {inner} inside")
    raise ValueError(f"zlane cannot decode filter {code}, {name.decode(errors='replace')!r}")


def _layout_of(dataset: h5py.Dataset) -> Layout | None:
    """None if there is nothing to decode, so that h5py reads the dataset."""
    properties = dataset.id.get_create_plist()
    described = map(properties.get_filter, range(properties.get_nfilters()))
    filters = tuple(_filter_of(code, settings, name) for code, _, settings, name in described)
    # A dataset can leave the chunks at its edges unfiltered, and h5py does not tell. Any other filter refuses
    # such a chunk, but a shuffle alone would garble it.
    if all(step.kind in (FilterKind.shuffle, FilterKind.bitshuffle) for step in filters):
        return None
    if not dataset.id.get_type().equal(h5py.h5t.py_create(dataset.dtype, logical=True)):
        raise ValueError(
            f"zlane cannot decode the type of {dataset.name!r}: HDF5 has to convert it to get {dataset.dtype}"
        )
    return Layout(dataset.chunks, dataset.dtype, dataset.fillvalue, filters, tuple(range(dataset.ndim)))


def _corner(reading: Reading, coordinates: tuple[int, ...]) -> tuple[int, ...]:
    """HDF5 knows a chunk by its first element."""
    return tuple(nth * length for nth, length in zip(coordinates, reading.layout.chunk_shape, strict=True))


def _corners(reading: Reading) -> Iterator[tuple[int, ...]]:
    """Those of the selected chunks, by place."""
    lengths = reading.layout.chunk_shape
    return itertools.product(
        *((along * length).tolist() for along, length in zip(reading.grid, lengths, strict=True))
    )


def _path_to_read(dataset: h5py.Dataset, reading: Reading) -> str | None:
    """The file, if the library can read the chunks from it, and that repays listing all of the dataset's."""
    # In units of the time that h5py takes to list a chunk: fetching one takes about 3, and 1 for each 16 KiB.
    listing = math.prod(
        -(-size // length) for size, length in zip(dataset.shape, dataset.chunks, strict=True)
    )
    fetching = math.prod(reading.grid_shape) * (3 + reading.layout.chunk_bytes // (16 << 10))
    file = dataset.file
    # Versions of HDF5 disagree on whether a chunk's offset counts the user block.
    if listing > fetching or file.driver != "sec2" or file.userblock_size or os.name != "posix":
        return None
    path: str = file.filename
    if not os.path.exists(path) or not os.path.samestat(os.stat(path), os.fstat(file.id.get_vfd_handle())):
        return None  # The name has come to mean another file.
    if file.mode != "r":
        file.flush()
    return path


def _list_chunks(dataset: h5py.Dataset, reading: Reading) -> Chunks:
    """The selected chunks, as ranges of the file."""
    places = {corner: place for place, corner in enumerate(_corners(reading))}
    rows = [(place, ABSENT, 0, 0, 0) for place in range(len(places))]

    def note(chunk: Any) -> None:
        if (place := places.get(chunk.chunk_offset)) is not None:
            rows[place] = (
                place,
                0,
                chunk.byte_offset,
                min(chunk.byte_offset + chunk.size, ABSENT - 1),
                chunk.filter_mask,
            )

    dataset.id.chunk_iter(note)
    return np.array(rows, CHUNK)


def _fetch_chunks(dataset: h5py.Dataset, reading: Reading) -> Iterator[tuple[list[Source], Chunks]]:
    """The selected chunks as h5py reads them, in batches."""
    stored: set[tuple[int, ...]] | None = None
    corners = _corners(reading)
    at_once = min(max(_BATCH_BYTES // reading.layout.chunk_bytes, 1), _BATCH_CHUNKS)
    count = math.prod(reading.grid_shape)
    for first in range(0, count, at_once):
        chunks = whole_sources(np.arange(first, min(first + at_once, count)))
        sources: list[Source] = []
        for chunk, corner in zip(chunks, corners, strict=False):
            data = None
            try:
                if stored is None or corner in stored:
                    chunk["skipped_filters"], data = dataset.id.read_direct_chunk(corner)
            except (RuntimeError, OSError):
                # A chunk that was never written fails as one that cannot be read does. The list tells which.
                stored = _stored_corners(dataset) if stored is None else stored
                if corner in stored:
                    raise
            chunk["source"] = ABSENT if data is None else len(sources)
            sources.append(np.frombuffer(data or b"", np.uint8))
        yield sources, chunks


def _stored_corners(dataset: h5py.Dataset) -> set[tuple[int, ...]]:
    corners: set[tuple[int, ...]] = set()
    dataset.id.chunk_iter(lambda chunk: corners.add(chunk.chunk_offset))
    return corners
