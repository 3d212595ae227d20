"""Scan, sort and compact."""

from typing import overload

import numpy as np

from . import _native
from ._array import Array, allocate
from ._call import ArrayLike, Call, DeviceLike, StreamLike
from ._tracebacks import raises_without_frames

_SCAN_TYPES = {
    np.dtype(np.uint32): _native.Type.u32,
    np.dtype(np.int32): _native.Type.i32,
    np.dtype(np.float32): _native.Type.f32,
    np.dtype(np.uint64): _native.Type.u64,
    np.dtype(np.int64): _native.Type.i64,
}
_KEY_TYPES = {**_SCAN_TYPES, np.dtype(np.float64): _native.Type.f64}


def _check_dtype(name: str, array: Array, fits: bool, wanted: str) -> None:
    if not fits:
        raise TypeError(f"{name} has dtype {array.dtype}, and must be {wanted}")


def _check_length(name: str, array: Array, other_name: str, other: Array) -> None:
    if len(array) != len(other):
        raise ValueError(f"{name} has {len(array)} elements, and {other_name} has {len(other)}")


def _borrow_items(call: Call, name: str, value: ArrayLike) -> Array:
    """Elements that are only moved, so that their size is all that matters."""
    items = call.borrow(name, value, flat=True)
    _check_dtype(name, items, items.dtype.itemsize in (4, 8), "4 or 8 bytes wide")
    return items


@raises_without_frames
def scan(
    x: ArrayLike, exclusive: bool = False, *, device: DeviceLike = None, stream: StreamLike = None
) -> Array:
    """The prefix sums of `x`, in its own type. Integers wrap. An exclusive sum leaves out its own element."""
    call = Call(device, stream, [("x", x)])
    items = call.borrow("x", x, flat=True)
    _check_dtype("x", items, items.dtype in _SCAN_TYPES, "a 32- or 64-bit integer, or float32")
    items = call.to_device(items)
    sums = allocate(call.device, len(items), items.dtype)
    if len(items):
        with call.work() as work:
            addresses = items._span.address, sums._span.address
            _native.scan(
                work.commands, work.scratch, _SCAN_TYPES[items.dtype], len(items), *addresses, bool(exclusive)
            )
    return sums


@overload
def sort(
    keys: ArrayLike,
    values: None = None,
    descending: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Array: ...
@overload
def sort(
    keys: ArrayLike,
    values: ArrayLike,
    descending: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> tuple[Array, Array]: ...
@raises_without_frames
def sort(
    keys: ArrayLike,
    values: ArrayLike = None,
    descending: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Array | tuple[Array, Array]:
    """The keys in order, with their values if there are any. Equal keys keep their order either way."""
    call = Call(device, stream, [("keys", keys), ("values", values)])
    unsorted = call.borrow("keys", keys, flat=True)
    _check_dtype("keys", unsorted, unsorted.dtype in _KEY_TYPES, "a 32- or 64-bit integer or float")
    payload = 0, 0, 0
    if values is not None:
        items = _borrow_items(call, "values", values)
        _check_length("values", items, "keys", unsorted)
        items = call.to_device(items)
        sorted_values = allocate(call.device, len(items), items.dtype)
        payload = items.dtype.itemsize, items._span.address, sorted_values._span.address
    unsorted = call.to_device(unsorted)
    sorted_keys = allocate(call.device, len(unsorted), unsorted.dtype)
    if len(unsorted):
        with call.work() as work:
            key = _KEY_TYPES[unsorted.dtype], len(unsorted), unsorted._span.address, sorted_keys._span.address
            _native.sort(work.commands, work.scratch, *key, *payload, bool(descending))
    return sorted_keys if values is None else (sorted_keys, sorted_values)


@raises_without_frames
def compact(x: ArrayLike, mask: ArrayLike, *, device: DeviceLike = None, stream: StreamLike = None) -> Array:
    """The elements of `x` whose entry in `mask` is not zero, in order."""
    call = Call(device, stream, [("x", x), ("mask", mask)])
    items = _borrow_items(call, "x", x)
    flags = call.borrow("mask", mask, flat=True)
    fits = flags.dtype.kind in "biu" and flags.dtype.itemsize in (1, 4)
    _check_dtype("mask", flags, fits, "bool, or an 8- or 32-bit integer")
    _check_length("mask", flags, "x", items)
    items, flags = call.to_device(items), call.to_device(flags)
    kept = allocate(call.device, len(items), items.dtype)
    if not len(items):
        return kept
    with call.work() as work:
        counter = work.scratch(4)
        inputs = flags._span.address, flags.dtype.itemsize, items._span.address, items.dtype.itemsize
        _native.compact(work.commands, work.scratch, len(items), *inputs, kept._span.address, counter.address)
        count = work.fetch(counter)
    return kept[: int(count.view(np.uint32).numpy()[0])]
