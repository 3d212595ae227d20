"""Zstandard in one call: a single input, or a batch."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ._array import Array
from ._call import ArrayLike, Call, DeviceLike, StreamLike, location
from ._decoder import Decoder, Failures
from ._device import CPU
from ._dictionary import Dictionary, prepare
from ._errors import DecodeError, byte_count
from ._items import Column, Items, Sizes, check_signs, largest_of, read_column, total_of

_MOST_OUTPUT = 2**40  # Of one batch.


class Batch:
    """The result of `decompress_batch`. Item `i` is `data[offsets[i]:offsets[i + 1]]`, or `batch[i]`."""

    def __init__(self, data: Array, offsets: Column, failures: Failures) -> None:
        self.data: Array = data
        """The content of all the items, end to end. One that failed is empty."""
        self.offsets: NDArray[np.int64] = offsets
        self.statuses: NDArray[np.uint8] = failures.statuses
        """A `Status` for each item."""
        self._failures = failures

    def __len__(self) -> int:
        return len(self.statuses)

    def __getitem__(self, index: int) -> Array:
        index = self._position(index)
        return self.data[self.offsets[index] : self.offsets[index + 1]]

    def __repr__(self) -> str:
        return f"<zlane.Batch of {len(self)} items, {self.data.nbytes} bytes on {self.data.device}>"

    def error(self, index: int) -> DecodeError | None:
        """Why an item failed, or None if it did not."""
        return self._failures.error(self._position(index), name_item=True)

    def _position(self, index: int) -> int:
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no item {index} in a batch of {len(self)}")
        return index % len(self)


def _start(
    device: DeviceLike, stream: StreamLike, out: ArrayLike, inputs: list[tuple[str, ArrayLike]]
) -> Call:
    if device is None and out is not None:
        device = location("out", out) or CPU
    return Call(device, stream, [("out", out), *inputs])


def _decode(
    call: Call,
    items: Items,
    size_hint: Sizes | None,
    dictionary: Dictionary | ArrayLike,
    out: ArrayLike,
    max_output_size: int | None,
    verify: bool,
) -> Batch:
    cap = byte_count("max_output_size", max_output_size)
    target = None if out is None else call.borrow("out", out, write=True)
    if target is not None and target.device != call.device.id:
        raise ValueError(f"out is on {target.device}, and the operation runs on {call.device.id}")
    if target is not None and items.overlaps(target):
        raise ValueError("out overlaps data")
    decoder = Decoder(call, items, target, cap, bool(verify), prepare(dictionary, call.device))
    return Batch(*decoder.run(size_hint), decoder.failures)


def decompress(
    data: ArrayLike,
    *,
    dictionary: Dictionary | ArrayLike = None,
    out: ArrayLike = None,
    max_output_size: int | None = None,
    verify: bool = True,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Array:
    """Decodes any run of frames and skippable frames, and returns the content as bytes on the device.

    With `out`, the result is a view of its start. `verify` checks the checksums of frames that have one.
    Raises `DecodeError` for damage, and for content larger than `max_output_size` or `out`.
    """
    call = _start(device, stream, out, [("data", data)])
    batch = _decode(
        call, Items.whole([call.borrow("data", data)]), None, dictionary, out, max_output_size, verify
    )
    if error := batch._failures.first_error(name_item=False):
        raise error
    return batch.data


def _read_hint(call: Call, size_hint: ArrayLike, count: int) -> Sizes:
    sizes: Sizes
    if isinstance(size_hint, int | np.integer):
        sizes = byte_count("size_hint", int(size_hint))
    else:
        sizes = read_column(call, "size_hint", size_hint).copy()  # Which no other thread can change.
        check_signs("size_hint", sizes)
        if len(sizes) != count:
            raise ValueError(f"size_hint has {len(sizes)} entries, and there are {count} items")
    if largest_of(sizes) > _MOST_OUTPUT or total_of(sizes, count) > _MOST_OUTPUT:
        raise ValueError("size_hint adds up to more than 2**40 bytes, which is the most for one batch")
    return sizes


def decompress_batch(
    data: ArrayLike,
    offsets: ArrayLike = None,
    *,
    size_hint: int | ArrayLike = None,
    errors: Literal["raise", "status"] = "raise",
    dictionary: Dictionary | ArrayLike = None,
    out: ArrayLike = None,
    max_output_size: int | None = None,
    verify: bool = True,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Batch:
    """Decodes many items at once: bytes `offsets[i]` to `offsets[i + 1]` of `data`, or a list of buffers.

    `size_hint` gives the decoded size of every item, or of each. A wrong hint costs only time.
    The first bad item raises `DecodeError`, unless `errors` is "status". `max_output_size` bounds each item.
    The other arguments are those of `decompress`.
    """
    if errors not in ("raise", "status"):
        raise ValueError(f"errors is {errors!r}, and must be 'raise' or 'status'")
    if isinstance(data, list | tuple) == (offsets is not None):
        raise TypeError("decompress_batch takes either one buffer with offsets, or a list of buffers without")
    named = [(f"data[{i}]", item) for i, item in enumerate(data)] if offsets is None else [("data", data)]
    columns = [("offsets", offsets), ("size_hint", size_hint)]
    call = _start(device, stream, out, named + [c for c in columns if location(*c) not in (None, CPU)])
    arrays = [call.borrow(*item) for item in named]
    items = Items.whole(arrays) if offsets is None else Items.split(call, arrays[0], offsets)
    hint = None if size_hint is None else _read_hint(call, size_hint, len(items))
    batch = _decode(call, items, hint, dictionary, out, max_output_size, verify)
    if errors == "raise" and (error := batch._failures.first_error(name_item=True)):
        raise error
    return batch
