"""Sort, argsort and unique."""

from typing import Any, Literal, TypeAlias, overload

import numpy as np

from . import _native
from ._array import Array
from ._call import ArrayLike, Call, DeviceLike, StreamLike
from ._errors import choose
from ._operands import as_count, check_axis, check_dtype, number_type, outs, result
from ._tracebacks import raises_without_frames

FloatOrder: TypeAlias = Literal["total", "numpy"]
Pair: TypeAlias = tuple[ArrayLike, ArrayLike] | None

_INDEX: np.dtype[Any] = np.dtype(np.int64)


def _key_type(name: str, keys: Array) -> _native.Type:
    return number_type(name, keys, (2, 4, 8), "a 16-, 32- or 64-bit integer or float")


def _row_length(keys: Array) -> int:
    """0 where there is only one row, as a whole sort is faster."""
    return 0 if keys.shape[-1] == keys.size else keys.shape[-1]


def _check_values(values: Array, keys: Array) -> None:
    check_dtype("values", values, values.dtype.itemsize in (4, 8), "4 or 8 bytes wide")
    if values.ndim == keys.ndim == 1 and len(values) != len(keys):
        raise ValueError(f"values has {len(values)} elements, and keys has {len(keys)}")
    if values.shape != keys.shape:
        raise ValueError(f"values has the shape {values.shape}, and keys has {keys.shape}")


@overload
def sort(
    keys: ArrayLike,
    values: None = None,
    descending: bool = False,
    *,
    float_order: FloatOrder = "total",
    out: ArrayLike = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Array: ...
@overload
def sort(
    keys: ArrayLike,
    values: ArrayLike,
    descending: bool = False,
    *,
    float_order: FloatOrder = "total",
    out: Pair = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> tuple[Array, Array]: ...
@raises_without_frames
def sort(
    keys: ArrayLike,
    values: ArrayLike = None,
    descending: bool = False,
    *,
    float_order: FloatOrder = "total",
    out: ArrayLike = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Array | tuple[Array, Array]:
    """The keys in order along the last axis, with their values if there are any.

    Equal keys keep their order either way. With `float_order="numpy"` the two zeros are equal, and every NaN
    is last.
    """
    floats = choose("float_order", float_order, _native.FloatOrder)
    targets = outs(out, 1 if values is None else 2)
    call = Call(device, stream, [("keys", keys), ("values", values), *targets])
    unsorted = call.borrow_shaped("keys", keys)
    check_axis("keys", unsorted)
    kind = _key_type("keys", unsorted)
    sorted_keys = result(call, *targets[0], unsorted.shape, unsorted.dtype)
    payload = 0, 0, 0
    if values is not None:
        items = call.borrow_shaped("values", values)
        _check_values(items, unsorted)
        sorted_values = result(call, *targets[1], items.shape, items.dtype)
        items = call.to_device(items)
        payload = items.dtype.itemsize, items._span.address, sorted_values._span.address
    unsorted = call.to_device(unsorted)
    if unsorted.size:
        with call.work() as work:
            key = kind, unsorted.size, unsorted._span.address, sorted_keys._span.address
            order = bool(descending), floats, _row_length(unsorted)
            _native.sort(work.commands, work.scratch, *key, *payload, *order)
    return sorted_keys if values is None else (sorted_keys, sorted_values)


@raises_without_frames
def argsort(
    keys: ArrayLike,
    descending: bool = False,
    *,
    float_order: FloatOrder = "total",
    out: ArrayLike = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Array:
    """The indices, as int64, that put the keys in the order of `sort`."""
    floats = choose("float_order", float_order, _native.FloatOrder)
    call = Call(device, stream, [("keys", keys), ("out", out)])
    unsorted = call.borrow_shaped("keys", keys)
    check_axis("keys", unsorted)
    kind = _key_type("keys", unsorted)
    indices = result(call, "out", out, unsorted.shape, _INDEX)
    unsorted = call.to_device(unsorted)
    if unsorted.size:
        with call.work() as work:
            key = kind, unsorted.size, unsorted._span.address, work.scratch(unsorted.nbytes).address
            payload = _INDEX.itemsize, 0, indices._span.address
            order = bool(descending), floats, _row_length(unsorted)
            _native.sort(work.commands, work.scratch, *key, *payload, *order)
    return indices


@overload
def unique(
    x: ArrayLike,
    return_counts: Literal[False] = False,
    *,
    out: ArrayLike = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Array: ...
@overload
def unique(
    x: ArrayLike,
    return_counts: Literal[True],
    *,
    out: Pair = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> tuple[Array, Array]: ...
@raises_without_frames
def unique(
    x: ArrayLike,
    return_counts: bool = False,
    *,
    out: ArrayLike = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Array | tuple[Array, Array]:
    """The distinct elements of `x` in order and, if asked, how often each occurs, as int64.

    The two zeros count as one value, and so do all NaNs. Each `out` is flat and has the size of `x`, and the
    result is a view of its start.
    """
    targets = outs(out, 2 if return_counts else 1)
    call = Call(device, stream, [("x", x), *targets])
    items = call.borrow("x", x)
    kind = _key_type("x", items)
    distinct = result(call, *targets[0], items.shape, items.dtype)
    counts = result(call, *targets[1], items.shape, _INDEX) if return_counts else None
    items = call.to_device(items)
    with call.work() as work:
        ordered, counter = work.scratch(items.nbytes).address, work.scratch(4)
        key = kind, items.size, items._span.address, ordered
        _native.sort(work.commands, work.scratch, *key, 0, 0, 0, False, _native.FloatOrder.numpy, 0)
        outputs = distinct._span.address, 0 if counts is None else counts._span.address, counter.address
        _native.runs(work.commands, work.scratch, kind, items.size, ordered, *outputs)
        found = work.fetch(counter)
    first = slice(as_count(found))
    return distinct[first] if counts is None else (distinct[first], counts[first])
