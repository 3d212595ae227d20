"""A Zarr array's codecs, in the terms of the C++ library. One that it cannot undo is a `ValueError`."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ._chunked import Filter, Layout, check_dtype
from ._native import FilterKind

_BYTE_ORDERS: dict[str | None, Any] = {"little": "<", "big": ">", None: "|"}


@dataclasses.dataclass(frozen=True)
class Sharding:
    """A shard holds many chunks, and an index with each one's offset and size."""

    chunks_per_shard: tuple[int, ...]
    order: tuple[int, ...]
    """The index's axes, the slowest first."""
    index_dtype: np.dtype[Any]
    index_has_checksum: bool
    index_is_first: bool


def _named(codec: Mapping[str, Any]) -> tuple[str, Mapping[str, Any]]:
    """Format 3 has the codecs of format 2 under a prefix."""
    return codec["name"].removeprefix("numcodecs."), codec.get("configuration", {})


def _refuse(what: str) -> ValueError:
    return ValueError(f"zlane cannot decode {what}")


def _filters(codecs: Iterable[tuple[str, Mapping[str, Any]]]) -> tuple[Filter, ...]:
    filters = []
    for name, settings in codecs:
        if name == "bitround":  # It rounds on the way in, and there is nothing to undo.
            continue
        if name == "shuffle":
            filters.append(Filter(FilterKind.shuffle, max(settings.get("elementsize", 4), 1)))
            continue
        if name == "blosc" and (inner := settings.get("cname", "lz4")) != "zstd":
            raise _refuse(f"the codec 'blosc' with {inner!r} inside")
        if name == "crc32c" and settings.get("location") == "start":
            raise _refuse("the codec 'crc32c' at the start of a chunk")
        if name not in ("zstd", "blosc", "crc32c", "fletcher32"):
            raise _refuse(f"the codec {name!r}")
        filters.append(Filter(FilterKind[name]))
    return tuple(filters)


def _sharding(settings: Mapping[str, Any], shape: Sequence[int], layout: Layout) -> Sharding:
    (first, first_settings), *rest = map(_named, settings["index_codecs"])
    names = [first, *(name for name, _ in rest)]
    if names not in (["bytes"], ["bytes", "crc32c"]):
        raise _refuse(f"a shard index with the codecs {names}")
    if any(outer % inner for outer, inner in zip(layout.chunk_shape, shape, strict=True)):
        raise _refuse(f"shards of {layout.chunk_shape}, which chunks of {tuple(shape)} do not divide")
    return Sharding(
        tuple(outer // inner for outer, inner in zip(layout.chunk_shape, shape, strict=True)),
        layout.order,
        np.dtype(np.uint64).newbyteorder(_BYTE_ORDERS[first_settings.get("endian")]),
        index_has_checksum=bool(rest),
        index_is_first=settings.get("index_location") == "start",
    )


def _follow(codecs: Sequence[Mapping[str, Any]], layout: Layout) -> tuple[Layout, Sharding | None]:
    """`layout` has what the codecs before these have done."""
    (name, settings), rest = _named(codecs[0]), codecs[1:]
    if name == "transpose":
        order = tuple(layout.order[axis] for axis in settings["order"])
        return _follow(rest, dataclasses.replace(layout, order=order))
    if name == "bitround":
        return _follow(rest, layout)
    if name == "bytes":
        if layout.dtype.names and settings.get("endian") == "big":
            raise _refuse("records with the codec 'bytes' set to big-endian")
        order = _BYTE_ORDERS[None if layout.dtype.names else settings.get("endian")]
        dtype = layout.dtype.newbyteorder(order)
        return dataclasses.replace(layout, dtype=dtype, filters=_filters(map(_named, rest))), None
    if name != "sharding_indexed":
        raise _refuse(f"the codec {name!r}")
    if rest:
        raise _refuse(f"the codec {_named(rest[0])[0]!r} around a whole shard")
    shape = tuple(settings["chunk_shape"][layout.order.index(axis)] for axis in range(len(layout.order)))
    inner, nested = _follow(settings["codecs"], dataclasses.replace(layout, chunk_shape=shape))
    if nested:
        raise _refuse("shards inside shards")
    return inner, _sharding(settings, shape, layout)


def _plain_layout(chunk_shape: Sequence[int], dtype: Any, fill_value: Any) -> Layout:
    if isinstance(dtype, np.dtype):
        raise _refuse("the arrays of a Zarr older than 3.1")
    native = dtype.to_native_dtype()
    check_dtype(native)
    fill = dtype.default_scalar() if fill_value is None else fill_value
    return Layout(tuple(chunk_shape), native, fill, (), tuple(range(len(chunk_shape))))


def format_3_layout(
    codecs: Iterable[Any], chunk_shape: Sequence[int], dtype: Any, fill_value: Any
) -> tuple[Layout, Sharding | None]:
    """With sharding, `chunk_shape` is that of a shard, and the layout is that of the chunks inside it."""
    return _follow([codec.to_dict() for codec in codecs], _plain_layout(chunk_shape, dtype, fill_value))


def format_2_filters(owner: Any) -> tuple[Filter, ...]:
    """`owner` has the attributes `filters` and `compressor`."""
    codecs = [*(owner.filters or ()), *([owner.compressor] if owner.compressor else [])]
    return _filters((config["id"], config) for config in (codec.get_config() for codec in codecs))


def format_2_layout(
    owner: Any, chunk_shape: Sequence[int], dtype: Any, fill_value: Any, order: str
) -> Layout:
    layout = _plain_layout(chunk_shape, dtype, fill_value)
    axes = layout.order[::-1] if order == "F" else layout.order
    return dataclasses.replace(layout, filters=format_2_filters(owner), order=axes)
