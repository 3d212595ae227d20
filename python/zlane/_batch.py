"""The result of a batch, and the exceptions for its items that failed."""

import dataclasses
import os
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._array import Array, byte_range
from ._columns import Column
from ._errors import DecodeError, Status
from ._tracebacks import raises_without_frames

ItemError: TypeAlias = DecodeError | OSError


@dataclasses.dataclass(frozen=True)
class Failure:
    """Why an item failed. It holds none of the caller's memory."""

    index: int
    status: Status
    message: str
    path: str | bytes | None
    errno: int

    def error(self, name_item: bool) -> ItemError:
        return self.error_about([f"item {self.index}"] if name_item else [])

    def error_about(self, item: list[str]) -> ItemError:
        if self.errno:  # Which picks the class, such as FileNotFoundError.
            return OSError(self.errno, ": ".join([*item, os.strerror(self.errno)]), self.path)
        message = ": ".join([*item, *([] if self.path is None else [repr(self.path)]), self.message])
        return (
            OSError(message)
            if self.status == Status.UNREADABLE
            else DecodeError(message, self.status, self.index)
        )


class Batch:
    """The result of `decompress_batch`. `batch[i]` is a view of item `i`, which is empty if it failed."""

    def __init__(
        self, content: Array | list[Array], offsets: Column, sizes: Column, failures: dict[int, Failure]
    ) -> None:
        self._arrays = content if isinstance(content, list) else None
        if isinstance(content, Array):
            self.data: Array = content
            """The content of all the items, end to end. A batch whose `out` is a list has none."""
        self.offsets: NDArray[np.int64] = offsets
        """Where each item starts in `data`, and then where the last one ends."""
        self.sizes: NDArray[np.int64] = sizes
        """The bytes of each item. Without `align`, these are the differences of `offsets`."""
        self.statuses: NDArray[np.uint8] = np.zeros(len(sizes), np.uint8)
        """A `Status` for each item."""
        self._failures = failures
        if failures:
            self.statuses[list(failures)] = [failure.status for failure in failures.values()]

    def __len__(self) -> int:
        return len(self.statuses)

    @raises_without_frames
    def __getitem__(self, index: int) -> Array:
        index = self._position(index)
        start = self.offsets.item(index)
        array = self.data if self._arrays is None else self._arrays[index]
        return byte_range(array, start, start + self.sizes.item(index))

    def __repr__(self) -> str:
        if self._arrays is not None:
            return f"<zlane.Batch of {len(self)} items, {self.sizes.sum()} bytes in arrays of their own>"
        return f"<zlane.Batch of {len(self)} items, {self.data.nbytes} bytes on {self.data.device}>"

    @raises_without_frames
    def error(self, index: int) -> ItemError | None:
        """Why an item failed, or None if it did not. A file that cannot be read gives an `OSError`."""
        failure = self._failures.get(self._position(index))
        return failure.error(name_item=True) if failure else None

    def _raise_first_error(self, name_item: bool) -> None:
        for failure in self._failures.values():
            raise failure.error(name_item)

    def _position(self, index: int) -> int:
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no item {index} in a batch of {len(self)}")
        return int(index) % len(self)
