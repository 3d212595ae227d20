"""Arguments that hold numbers for each item of a batch: offsets, ranges and size hints."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._call import ArrayLike, Call, borrow, location
from ._device import CPU
from ._errors import byte_count

Column: TypeAlias = NDArray[np.int64]

_MOST_OUTPUT = 2**40


def _read_integers(call: Call, name: str, value: ArrayLike, width: int | None = None) -> Column:
    """From a sequence or an array anywhere: flat, or in rows of `width`. It may share their memory."""
    if not isinstance(value, np.ndarray) and location(name, value) not in (None, CPU):
        shape = value.shape if width else -1
        value = call.to_host(borrow(name, value, call.stream, flat=not width)).numpy().reshape(shape)
    numbers = np.asarray(value)
    if numbers.size and numbers.dtype.kind not in "iu":
        raise TypeError(f"{name} has dtype {numbers.dtype}, and must be integers")
    if width is None and numbers.ndim != 1:
        raise ValueError(f"{name} has {numbers.ndim} dimensions, and must have one")
    if width is not None and numbers.shape[1:] != (width,) and numbers.shape != (0,):
        raise ValueError(f"{name} has shape {numbers.shape}, and must have (n, {width})")
    if numbers.dtype == np.uint64 and (largest := int(numbers.max(initial=0))) >= 2**63:
        raise ValueError(f"{name} holds {largest}, which is out of range")
    return numbers.astype(np.int64, order="C", copy=not numbers.flags.aligned)


def _check_signs(name: str, column: Column) -> None:
    if (least := column.min(initial=0)) < 0:
        raise ValueError(f"{name} holds {least}, which is out of range")


def read_offsets(call: Call, value: ArrayLike) -> Column:
    offsets = _read_integers(call, "offsets", value)
    if len(offsets) == 0:
        raise ValueError("offsets is empty, and must hold one more entry than there are items")
    _check_signs("offsets", offsets[[0, -1]])
    if (backwards := offsets[1:] < offsets[:-1]).any():
        at = int(backwards.argmax())
        raise ValueError(f"offsets must not decrease, and go from {offsets[at]} to {offsets[at + 1]} at {at}")
    return offsets


def read_ranges(call: Call, value: ArrayLike) -> Column:
    ranges = _read_integers(call, "ranges", value, width=2).reshape(-1, 2)
    _check_signs("ranges", ranges)
    if (backwards := ranges[:, 1] < ranges[:, 0]).any():
        at = int(backwards.argmax())
        raise ValueError(f"ranges[{at}] starts at {ranges[at, 0]}, and stops before that, at {ranges[at, 1]}")
    return ranges


def total_hint(call: Call, size_hint: ArrayLike, count: int) -> int:
    """The content of all the items, from one size for them all or a size for each."""
    if isinstance(size_hint, int | np.integer):
        largest = byte_count("size_hint", int(size_hint))
        total = largest * count
    else:
        sizes = _read_integers(call, "size_hint", size_hint)
        _check_signs("size_hint", sizes)
        if len(sizes) != count:
            raise ValueError(f"size_hint has {len(sizes)} entries, and there are {count} items")
        largest, total = int(sizes.max(initial=0)), int(sizes.sum())
    if max(largest, total) > _MOST_OUTPUT:
        raise ValueError("size_hint adds up to more than 2**40 bytes, which is the most for one batch")
    return total
