"""The compressed items of a batch: where they are, and what their headers say."""

import dataclasses
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._array import BYTE, Array, wrap_numpy
from ._call import ArrayLike, Call, location
from ._device import CPU

Column: TypeAlias = NDArray[np.int64]
"""A number for each item."""
Sizes: TypeAlias = Column | int
"""A size for each item, or one for them all."""


class Measures(NamedTuple):
    """`zlane::measure` of each item."""

    output_bytes: Column  # Exact if the frames state their sizes, and otherwise an upper bound.
    blocks: Column
    sequences: Column
    literals: Column


@dataclasses.dataclass
class Items:
    """One array cut into ranges, or many arrays that are each one range."""

    arrays: list[Array]
    starts: Column
    lengths: Column

    @staticmethod
    def whole(arrays: list[Array]) -> "Items":
        lengths = np.array([array.nbytes for array in arrays], np.int64)
        return Items(arrays, np.zeros_like(lengths), lengths)

    @staticmethod
    def split(data: Array, offsets: Column) -> "Items":
        if len(offsets) == 0:
            raise ValueError("offsets is empty, and must hold one more entry than there are items")
        lengths = offsets[1:] - offsets[:-1]
        if lengths.min(initial=0) < 0:
            at = int(np.argmax(lengths < 0))
            raise ValueError(
                f"offsets must not decrease, and go from {offsets[at]} to {offsets[at + 1]} at {at}"
            )
        if offsets[-1] > data.nbytes:
            raise ValueError(f"offsets end at {offsets[-1]}, and data has {data.nbytes} bytes")
        first, last = int(offsets[0]), int(offsets[-1])
        return Items([data.view(BYTE)[first:last]], offsets[:-1] - first if first else offsets[:-1], lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def on_host(self) -> bool:
        return all(array.device == CPU for array in self.arrays)

    def addresses(self) -> tuple[int, Column]:
        """A base, and each item's distance from it."""
        if len(self.arrays) == 1:
            return self.arrays[0]._span.address, self.starts
        return 0, np.array([array._span.address for array in self.arrays], np.int64)

    def span(self, index: int) -> _native.Span:
        array = self.arrays[index if len(self.arrays) > 1 else 0]
        return array._span.subspan(int(self.starts[index]), int(self.lengths[index]))

    def overlaps(self, other: Array) -> bool:
        start, end = other._span.address, other._span.address + other.nbytes
        spans = (array._span for array in self.arrays if array.device == other.device)
        return any(max(start, span.address) < min(end, span.address + span.size) for span in spans)

    def measure(self) -> Measures:
        """Needs the items on the host."""
        table = np.empty((len(Measures._fields), len(self)), np.uint64)
        _native.measure(*self.addresses(), self.lengths, table)
        return Measures(*table.view(np.int64))

    def to_host(self, call: Call) -> "Items":
        return Items([call.to_host(array) for array in self.arrays], self.starts, self.lengths)

    def to_device(self, call: Call) -> "Items":
        if len(self.arrays) > 1 and call.device.id != CPU and self.on_host():  # One upload serves them all.
            joined = np.concatenate([array.view(BYTE).numpy() for array in self.arrays])
            return Items(
                [wrap_numpy(joined)], offsets_of(self.lengths, len(self))[:-1], self.lengths
            ).to_device(call)
        return Items([call.to_device(array) for array in self.arrays], self.starts, self.lengths)


def offsets_of(sizes: Sizes, count: int) -> Column:
    if isinstance(sizes, int):
        return np.arange(count + 1, dtype=np.int64) * sizes
    offsets = np.empty(count + 1, np.int64)
    offsets[0] = 0
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def total_of(sizes: Sizes, count: int) -> int:
    return sizes * count if isinstance(sizes, int) else int(sizes.sum())


def read_column(call: Call, name: str, value: ArrayLike) -> Column:
    """Integers that are not negative, from a sequence or from an array anywhere."""
    if location(name, value) not in (None, CPU):
        value = call.to_host(call.borrow(name, value, flat=True)).numpy()
    numbers = np.asarray(value)
    if numbers.size and numbers.dtype.kind not in "iu":
        raise TypeError(f"{name} has dtype {numbers.dtype}, and must be integers")
    if numbers.ndim != 1:
        raise ValueError(f"{name} has {numbers.ndim} dimensions, and must have one")
    column = numbers.astype(np.int64)  # A copy, which no other thread can change once it has been checked.
    if column.min(initial=0) < 0:
        raise ValueError(f"{name} holds {numbers[column.argmin()]}, which is out of range")
    return column
