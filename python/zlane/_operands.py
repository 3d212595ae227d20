"""The arrays that the primitives take and give."""

import math
from collections.abc import Container
from typing import Any

import numpy as np

from . import _native
from ._array import Array, allocate, bfloat16, dlpack_code
from ._call import ArrayLike, Call

_TYPES = {
    dlpack_code(np.dtype(f"{kind}{size}")): _native.Type[f"{kind}{8 * size}"]
    for kind in "uif"
    for size in (2, 4, 8)
} | {dlpack_code(bfloat16): _native.Type.bf16}


def check_dtype(name: str, array: Array, fits: bool, wanted: str) -> None:
    if not fits:
        raise TypeError(f"{name} has dtype {array.dtype}, and must be {wanted}")


def number_type(name: str, array: Array, sizes: Container[int], wanted: str) -> _native.Type:
    code = dlpack_code(array.dtype)
    check_dtype(name, array, code in _TYPES and array.dtype.itemsize in sizes, wanted)
    return _TYPES[code]


def check_axis(name: str, array: Array) -> None:
    if not array.ndim:
        raise ValueError(f"{name} has 0 dimensions, and must have one or more")


def result(call: Call, name: str, out: ArrayLike, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """The caller's `out`, or else new memory."""
    if out is None:
        return allocate(call.device, math.prod(shape), dtype, shape)
    array = call.borrow_out(name, out, shaped=True)
    check_dtype(
        name,
        array,
        array.dtype == dtype or dlpack_code(array.dtype) == (dlpack_code(dtype) or ()),
        str(dtype),
    )
    if array.shape != shape:
        raise ValueError(f"{name} has the shape {array.shape}, and must have {shape}")
    return array


def outs(out: Any, count: int) -> list[tuple[str, ArrayLike]]:
    """The name and the `out` of each of a function's one or two results."""
    if count == 1:
        return [("out", out)]
    if out is not None and not (isinstance(out, tuple | list) and len(out) == count):
        raise TypeError(f"out must be a tuple of {count} arrays, one for each result")
    return [(f"out[{index}]", array) for index, array in enumerate(out or [None] * count)]


def as_count(word: Array) -> int:
    """Of what `Work.fetch` returned."""
    return int(word.view(np.uint32))
