"""Scan, reduce and compact."""

import math
from typing import Literal, TypeAlias

from . import _native
from ._array import Array
from ._call import ArrayLike, Call, DeviceLike, StreamLike
from ._errors import choose
from ._operands import as_count, check_axis, check_dtype, number_type, result
from ._tracebacks import raises_without_frames

Operator: TypeAlias = Literal["sum", "min", "max"]


def _operand_type(x: Array, op: _native.Operator) -> _native.Type:
    adds = op is _native.Operator.sum
    wanted = "a 32- or 64-bit integer, or float32" if adds else "a 32- or 64-bit integer or float"
    kind = number_type("x", x, (4, 8), wanted)
    check_dtype("x", x, not adds or kind is not _native.Type.f64, f"{wanted}, for a sum")
    return kind


@raises_without_frames
def scan(
    x: ArrayLike,
    exclusive: bool = False,
    *,
    op: Operator = "sum",
    out: ArrayLike = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Array:
    """The prefix sums, minima or maxima of `x`, in its own type. Integer sums wrap.

    An exclusive result leaves out its own element.
    """
    operator = choose("op", op, _native.Operator)
    call = Call(device, stream, [("x", x), ("out", out)])
    items = call.borrow("x", x, flat=True)
    kind = _operand_type(items, operator)
    scanned = result(call, "out", out, items.shape, items.dtype)
    items = call.to_device(items)
    if items.size:
        with call.work() as work:
            addresses = items._span.address, scanned._span.address
            _native.scan(work.commands, work.scratch, kind, items.size, *addresses, bool(exclusive), operator)
    return scanned


@raises_without_frames
def reduce(
    x: ArrayLike,
    op: Operator = "sum",
    *,
    out: ArrayLike = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Array:
    """The sum, minimum or maximum of all of `x`, in its own type, as an array of no dimensions."""
    operator = choose("op", op, _native.Operator)
    call = Call(device, stream, [("x", x), ("out", out)])
    items = call.borrow("x", x)
    kind = _operand_type(items, operator)
    if not items.size and operator is not _native.Operator.sum:
        raise ValueError(f"x is empty, so it has no {op}")
    reduced = result(call, "out", out, (), items.dtype)
    items = call.to_device(items)
    with call.work() as work:
        addresses = items._span.address, reduced._span.address
        _native.reduce(work.commands, work.scratch, kind, items.size, *addresses, operator)
    return reduced


@raises_without_frames
def compact(
    x: ArrayLike,
    mask: ArrayLike,
    *,
    out: ArrayLike = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Array:
    """The elements or rows of `x` whose entry in `mask` is not zero, in order.

    `out` has the shape of `x`, and the result is a view of its start.
    """
    call = Call(device, stream, [("x", x), ("mask", mask), ("out", out)])
    items = call.borrow_shaped("x", x)
    check_axis("x", items)
    row_bytes = math.prod(items.shape[1:]) * items.dtype.itemsize
    if row_bytes % 4 or row_bytes >= 2**32:
        each = f"rows of {row_bytes} bytes" if items.ndim > 1 else f"dtype {items.dtype}"
        raise TypeError(f"x has {each}, and must have a multiple of 4 bytes in each, below 4 GiB")
    flags = call.borrow("mask", mask, flat=True)
    fits = flags.dtype.kind in "biu" and flags.dtype.itemsize in (1, 4)
    check_dtype("mask", flags, fits, "bool, or an 8- or 32-bit integer")
    if len(flags) != len(items):
        raise ValueError(f"mask has {len(flags)} elements, and x has {len(items)}")
    kept = result(call, "out", out, items.shape, items.dtype)
    if not len(items):
        return kept
    items, flags = call.to_device(items), call.to_device(flags)
    with call.work() as work:
        counter = work.scratch(4)
        arrays = items._span.address, row_bytes, kept._span.address
        if not row_bytes:  # Only their number matters, which their indices give.
            arrays = 0, 4, work.scratch(4 * len(items)).address
        inputs = len(items), flags._span.address, flags.dtype.itemsize
        _native.compact(work.commands, work.scratch, *inputs, *arrays, counter.address)
        count = work.fetch(counter)
    return kept[: as_count(count)]
