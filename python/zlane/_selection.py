"""What a user selects of an N-dimensional array: integers, slices and an ellipsis."""

import operator
from types import EllipsisType
from typing import NamedTuple, SupportsIndex, TypeAlias

import numpy as np

_Index: TypeAlias = SupportsIndex | slice | EllipsisType
SelectionLike: TypeAlias = _Index | tuple[_Index, ...]


class Selection(NamedTuple):
    positions: tuple[range, ...]
    """For each axis of the array."""
    shape: tuple[int, ...]
    """Of the result, which lacks the axes that an integer selects."""


def _positions(index: object, axis: int, length: int) -> range:
    if isinstance(index, slice):
        positions = range(*index.indices(length))
        if positions.step < 0:
            raise IndexError(f"axis {axis} has a step of {positions.step}, and steps must be positive")
        return positions if len(positions) > 1 else range(positions.start, positions.start + len(positions))
    if isinstance(index, bool) or not isinstance(index, SupportsIndex) or np.ndim(index):  # type: ignore[arg-type]
        raise TypeError(
            f"axis {axis} is selected by a {type(index).__name__}, and zlane takes integers, slices and '...'"
        )
    position = operator.index(index)
    if not -length <= position < length:
        raise IndexError(f"index {position} is out of bounds for axis {axis}, which is {length} long")
    return range(position % length, position % length + 1)


def select(selection: SelectionLike, shape: tuple[int, ...]) -> Selection:
    indices = list(selection) if isinstance(selection, tuple) else [selection]
    ellipses = [place for place, index in enumerate(indices) if index is Ellipsis]
    if len(ellipses) > 1:
        raise IndexError("a selection can have only one '...'")
    given = len(indices) - len(ellipses)
    if given > len(shape):
        raise IndexError(f"the selection has {given} indices, and the array has {len(shape)} dimensions")
    gap = ellipses[0] if ellipses else given
    indices[gap : gap + 1] = [slice(None)] * (len(shape) - given)
    positions = tuple(_positions(index, axis, shape[axis]) for axis, index in enumerate(indices))
    kept = (len(along) for along, index in zip(positions, indices, strict=True) if isinstance(index, slice))
    return Selection(positions, tuple(kept))
