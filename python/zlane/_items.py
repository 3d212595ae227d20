"""The compressed items of a batch: where they are, and what their headers say."""

import dataclasses
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._array import BYTE, Array, byte_range, wrap_numpy
from ._call import ArrayLike, Call, location
from ._device import CPU

Column: TypeAlias = NDArray[np.int64]
"""A number for each item."""
Sizes: TypeAlias = Column | int
"""A size for each item, or one for them all."""

_ALL_MEMORY = _native.Span(0, 2**64 - 1)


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
    ends: Column
    origin: int = 0  # What has been taken from the caller's offsets.

    @staticmethod
    def whole(arrays: list[Array]) -> "Items":
        ends = np.array([array.nbytes for array in arrays], np.int64)
        return Items(arrays, np.zeros_like(ends), ends)

    @staticmethod
    def split(call: Call, data: Array, boundaries: ArrayLike) -> "Items":
        """Leaves `check_order` to whatever reads the offsets first, which spares a batch a pass over them."""
        offsets = read_column(call, "offsets", boundaries)
        if len(offsets) == 0:
            raise ValueError("offsets is empty, and must hold one more entry than there are items")
        first, last = offsets.item(0), offsets.item(-1)
        if not 0 <= first <= last <= data.nbytes:
            check_signs("offsets", offsets)
            Items([data], offsets[:-1], offsets[1:]).check_order()
            raise ValueError(f"offsets end at {last}, and data has {data.nbytes} bytes")
        if first:
            offsets = offsets - first
        return Items([byte_range(data, first, last)], offsets[:-1], offsets[1:], first)

    def __len__(self) -> int:
        return len(self.ends)

    def check_order(self) -> None:
        if (backwards := self.ends < self.starts).any():
            at = int(backwards.argmax())
            start, end = self.origin + self.starts.item(at), self.origin + self.ends.item(at)
            raise ValueError(f"offsets must not decrease, and go from {start} to {end} at {at}")

    def on_host(self) -> bool:
        return all(array.device == CPU for array in self.arrays)

    def empty(self) -> NDArray[np.bool_]:
        return np.equal(self.starts, self.ends)

    def ranges(self) -> tuple[_native.Span, Column, Column]:
        """Memory that holds them all, and where in it each item starts and ends."""
        if len(self.arrays) == 1:
            return self.arrays[0]._span, self.starts, self.ends
        addresses = np.array([array._span.address for array in self.arrays], np.int64)
        return _ALL_MEMORY, addresses, addresses + self.ends

    def span(self, index: int) -> _native.Span:
        array, start = self.arrays[index if len(self.arrays) > 1 else 0], self.starts.item(index)
        return array._span.subspan(start, self.ends.item(index) - start)

    def overlaps(self, other: Array) -> bool:
        start, end = other._span.address, other._span.address + other.nbytes
        spans = (array._span for array in self.arrays if array.device == other.device)
        return any(max(start, span.address) < min(end, span.address + span.size) for span in spans)

    def measure(self) -> Measures:
        """Needs the items on the host."""
        self.check_order()
        table = np.empty((len(Measures._fields), len(self)), np.uint64)
        _native.measure(*self.ranges(), table)
        return Measures(*table.view(np.int64))

    def write(self, table: int, output: _native.Span, sizes: Sizes) -> None:
        """Fills in an array of `zlane::Item` on the host."""
        if not _native.write_items(table, *self.ranges(), output, sizes):
            self.check_order()

    def to_host(self, call: Call) -> "Items":
        return Items([call.to_host(array) for array in self.arrays], self.starts, self.ends, self.origin)

    def to_device(self, call: Call) -> "Items":
        if len(self.arrays) > 1 and call.device.id != CPU and self.on_host():  # One upload serves them all.
            joined = np.concatenate([array.view(BYTE).numpy() for array in self.arrays])
            ends = np.cumsum(self.ends)
            return Items([call.to_device(wrap_numpy(joined))], ends - self.ends, ends)
        return Items([call.to_device(array) for array in self.arrays], self.starts, self.ends, self.origin)


def total_of(sizes: Sizes, count: int) -> int:
    return sizes * count if isinstance(sizes, int) else int(sizes.sum())


def largest_of(sizes: Sizes) -> int:
    return sizes if isinstance(sizes, int) else int(sizes.max(initial=0))


def offsets_of(sizes: Sizes, count: int, room: int) -> Column:
    """Where each item starts and the last one ends, if they lie end to end for as long as there is room."""
    offsets = np.zeros(count + 1, np.int64)
    np.cumsum(np.broadcast_to(sizes, count), out=offsets[1:])
    return np.minimum(offsets, room, out=offsets)


def read_column(call: Call, name: str, value: ArrayLike) -> Column:
    """Integers, from a sequence or from an array anywhere. It may share the caller's memory."""
    if not isinstance(value, np.ndarray) and location(name, value) not in (None, CPU):
        value = call.to_host(call.borrow(name, value, flat=True)).numpy()
    numbers = np.asarray(value)
    if numbers.size and numbers.dtype.kind not in "iu":
        raise TypeError(f"{name} has dtype {numbers.dtype}, and must be integers")
    if numbers.ndim != 1:
        raise ValueError(f"{name} has {numbers.ndim} dimensions, and must have one")
    if numbers.dtype == np.uint64 and (largest := int(numbers.max(initial=0))) >= 2**63:
        raise ValueError(f"{name} holds {largest}, which is out of range")
    return numbers.astype(np.int64, order="C", copy=not numbers.flags.aligned)


def check_signs(name: str, column: Column) -> None:
    if (least := column.min(initial=0)) < 0:
        raise ValueError(f"{name} holds {least}, which is out of range")
