"""`zlane.zarr.read`: from an array's metadata to its selected elements on a device."""

import itertools
from typing import Any

import zarr.errors
from zarr.core.sync import sync

from ._array import Array
from ._chunked import Layout, Reading, prepare_result, result_dtype
from ._selection import SelectionLike, select
from ._zarr_layout import Sharding, format_2_layout, format_3_layout
from ._zarr_sizes import configured_limit
from ._zarr_store import Batch, StoreReading


def _layout_of(metadata: Any) -> tuple[Layout, Sharding | None]:
    if metadata.zarr_format == 2:
        return format_2_layout(
            metadata, metadata.chunks, metadata.dtype, metadata.fill_value, metadata.order
        ), None
    if (chunk_shape := getattr(metadata.chunk_grid, "chunk_shape", None)) is None:
        raise ValueError("zlane cannot decode an array whose chunks differ in shape")
    return format_3_layout(metadata.codecs, chunk_shape, metadata.data_type, metadata.fill_value)


def _read_all(stored: StoreReading, array: Any) -> None:
    """Zarr's thread talks to a store that is not local, and this one decodes, so that Ctrl-C reaches it."""
    prefix = f"{array.store_path.path}/" if array.store_path.path else ""
    points = itertools.product(*(along.tolist() for along in stored.grid))
    keys = (prefix + key for key in map(array.metadata.encode_chunk_key, points))
    if stored.is_local:
        stored.place_files(keys)
        return
    batches = stored.batches(keys)

    async def next_batch() -> Batch | None:
        return await anext(batches, None)

    async def stop() -> None:
        await batches.aclose()

    while batch := sync(next_batch()):
        try:
            stored.place(batch)
        except BaseException:
            sync(stop())
            raise


def read_selection(array: Any, selection: SelectionLike, **options: Any) -> Array:
    if not isinstance(array, zarr.Array | zarr.AsyncArray):
        raise TypeError(f"array must be a zarr.Array, not {type(array).__name__}")
    layout, sharding = _layout_of(array.metadata)
    if (limit := configured_limit()) and layout.chunk_bytes > limit.nbytes:
        raise limit.exceeded()
    positions, shape = select(selection, array.shape)
    result, device = prepare_result(shape, result_dtype(layout.dtype), layout.chunk_bytes, **options)
    if not result.nbytes:
        return result
    stored = StoreReading(Reading(layout, positions, result, device), sharding, array.store_path.store)
    _read_all(stored, array)
    if stored.missing and not getattr(array.config, "read_missing_chunks", True):  # From Zarr 3.2.
        raise zarr.errors.ChunkNotFoundError(  # type: ignore[attr-defined, unused-ignore]
            f"chunk {min(stored.missing)!r} is missing, and array.read_missing_chunks is False"
        )
    return result
