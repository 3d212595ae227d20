"""Decoding a batch into one array without gaps.

An item's place depends on the sizes of all before it, and only decoding tells a size for sure. So the first
pass runs with guessed sizes, which are right for frames that state theirs. It reports the true sizes whether
or not the items fit, and if they differ another pass runs with those.
"""

import weakref

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._array import BYTE, Array, allocate, byte_range, wrap
from ._call import Call
from ._device import CPU, DecodeLimits
from ._errors import SCRATCH_TOO_SMALL, UNLIMITED, DecodeError, Status
from ._items import Column, Items, Measures, Sizes, largest_of, offsets_of, total_of
from ._pool import rounded

# zlane::ItemResult
_RESULT = np.dtype([("status", np.uint32), ("detail", np.uint32), ("size", np.int64), ("position", np.int64)])

_MIN_MATCH = 3
_USUAL_RATIO = 4  # Sizes the scratch while nothing is known of the output.
_TRUSTED_RATIO = 32  # A larger guess is not worth its memory: a pass with no output room finds the sizes.
_TRUSTED_BYTES = 1 << 20
_SAMPLE_BYTES = 1 << 20  # The largest item that is fetched from the device for its headers.


class Failures:
    """The results of the items that failed."""

    def __init__(self, count: int, cap: int, room: int) -> None:
        self.statuses = np.zeros(count, np.uint8)
        self._results: list[tuple[NDArray[np.intp], NDArray[np.void]]] = []
        self._cap = cap
        self._room = room

    def add(self, failed: NDArray[np.bool_], results: NDArray[np.void]) -> None:
        self.statuses[failed] = results["status"][failed]
        self._results.append((np.flatnonzero(failed), results[failed]))

    def error(self, index: int, name_item: bool) -> DecodeError | None:
        for indices, results in self._results:
            at = np.searchsorted(indices, index)
            if at < len(indices) and indices[at] == index:
                status, detail, size, position = results[at].item()
                message = self._describe(status, detail, size, position)
                return DecodeError(
                    f"item {index}: {message}" if name_item else message, Status(status), index
                )
        return None

    def first_error(self, name_item: bool) -> DecodeError | None:
        return self.error(int(np.argmax(self.statuses != 0)), name_item) if self._results else None

    def _describe(self, status: int, detail: int, size: int, position: int) -> str:
        if status != Status.OUTPUT_TOO_SMALL:
            return _native.describe(status, detail, size, position)
        if size > self._cap:
            return f"the content has at least {size} bytes, and max_output_size is {self._cap}"
        return f"the content has at least {size} bytes, and out, which has {self._room}, has no room for them"


class Decoder:
    """One batch. `cap` bounds each item, and `out` all of them."""

    def __init__(
        self,
        call: Call,
        items: Items,
        out: Array | None,
        cap: int,
        verify: bool,
        dictionaries: _native.Dictionaries | None,
    ) -> None:
        self._call = call
        self._out = out
        self._room = UNLIMITED if out is None else out.nbytes
        self._cap = cap
        self._verify = verify
        self._dictionaries = dictionaries
        self._count = len(items)
        self.failures = Failures(self._count, cap, self._room)
        self._items = items.to_device(call)
        self._input_bytes = sum(array.nbytes for array in items.arrays)
        self._measures: Measures | None = None
        if items.on_host():
            self._measure(items)

    def run(self, size_hint: Sizes | None) -> tuple[Array, Column]:
        """The content of the items that decode, and where each item starts in it."""
        if not self._count:
            return allocate(self._call.device, 0), np.zeros(1, np.int64)
        sizes = self._guess() if size_hint is None else size_hint
        if self._measures:
            sizes = np.minimum(sizes, self._measures.output_bytes)
        if self._cap != UNLIMITED:
            sizes = min(sizes, self._cap) if isinstance(sizes, int) else np.minimum(sizes, self._cap)
        while True:
            total = min(total_of(sizes, self._count), self._room)
            output = allocate(self._call.device, total) if self._out is None else self._out
            results, offsets = self._decode(output._span.subspan(0, total), sizes)
            if (size := _native.size_without_gaps(results._span.address, offsets)) is not None:
                offsets[-1] = size
                return byte_range(output, 0, size), offsets
            sizes = self._learn(results.numpy().view(_RESULT), sizes)
            del output, results

    def _guess(self) -> Sizes:
        sizes = self._measures.output_bytes if self._measures else self._sampled_size()
        trusted = _TRUSTED_RATIO * self._input_bytes + _TRUSTED_BYTES
        return sizes if self._out is not None or total_of(sizes, self._count) <= trusted else 0

    def _sampled_size(self) -> int:
        """Data is often cut into equal pieces. Their size, if two items on the device agree, else 0."""
        if self._count == 1 and self._out is not None:
            return self._room
        device, shape = self._call.device, (self._count, rounded(self._input_bytes))
        last_shape, size = device.even_batch
        if size and shape == last_shape:  # Saves a round trip.
            return size
        self._items.check_order()
        spans = [self._items.span(index) for index in {0, (self._count - 1) // 2}]
        if any(span.size > _SAMPLE_BYTES for span in spans):
            return 0
        with self._call.work() as work:
            samples = [work.fetch(span) for span in spans]
        sizes = {_native.output_bound(sample._span) for sample in samples}
        size = sizes.pop() if len(sizes) == 1 else 0
        device.even_batch = shape, size if len(samples) > 1 else 0
        return size

    def _measure(self, on_host: Items) -> None:
        """Also fails the items that cannot fit, before they cost scratch and time."""
        self._measures = on_host.measure()
        least = self._measures.literals + _MIN_MATCH * self._measures.sequences
        too_large = (least > min(self._cap, self._room)) & ~self._items.empty()
        if too_large.any():
            results = np.zeros(len(least), _RESULT)
            results["status"], results["size"] = Status.OUTPUT_TOO_SMALL, least
            self._fail(too_large, results)

    def _fail(self, failed: NDArray[np.bool_], results: NDArray[np.void]) -> None:
        self.failures.add(failed, results)
        self._items.ends = np.where(failed, self._items.starts, self._items.ends)  # Later passes skip them.
        if self._measures:
            for column in self._measures:
                column[self._items.empty()] = 0

    def _learn(self, results: NDArray[np.void], sizes: Sizes) -> Column:
        """The sizes for the next pass."""
        self._call.device.even_batch = None, 0
        status, found = results["status"], results["size"]
        if (status == SCRATCH_TOO_SMALL).any():
            if self._measures:
                raise ValueError("data changed while it was being decoded")
            self._measure(self._items.to_host(self._call))  # Unusual data, which the estimate did not cover.
            return np.where(self._items.empty(), 0, sizes)
        failed = ((status != Status.OK) & (status != Status.OUTPUT_TOO_SMALL)) | (found > self._cap)
        sizes = np.where(failed, 0, found)
        without_room = (np.cumsum(sizes) > self._room) & (sizes != 0)
        status[without_room] = Status.OUTPUT_TOO_SMALL
        self._fail(failed | without_room, results)
        return np.where(without_room, 0, sizes)

    def _shape(self, output_bytes: int, sizes: Sizes) -> DecodeLimits:
        # Rounded, so that batches of one kind share their commands.
        input_bytes, largest = rounded(self._input_bytes), rounded(largest_of(sizes))
        if self._measures:
            _, blocks, sequences, literals = (int(column.sum()) for column in self._measures)
            return self._count, input_bytes, output_bytes, blocks, sequences, literals, largest
        # The library's own estimate, but highly compressible data has few sequences for its size.
        expected = output_bytes or _USUAL_RATIO * input_bytes
        share = min(expected, 2 * _USUAL_RATIO * input_bytes) // 6
        return self._count, input_bytes, expected, None, share, share, largest

    def _decode(self, output: _native.Span, sizes: Sizes) -> tuple[Array, Column]:
        """One pass: its results on the host, and where it put the items."""
        device, shape = self._call.device, self._shape(output.size, sizes)
        # The items and then their results, on the host and again at the start of the scratch.
        item_bytes, result_bytes = self._count * _native.ITEM_BYTES, self._count * _RESULT.itemsize
        table_bytes = rounded(item_bytes + result_bytes)
        pinned = device.pool.take(table_bytes, pinned=True)
        scratch = device.pool.take(table_bytes + device.scratch_bytes(shape), pinned=False)

        def record(commands: _native.Commands) -> None:
            here, there = pinned.block.buffer.span, scratch.block.buffer.span
            results, rest = there.subspan(item_bytes, result_bytes), there.subspan(table_bytes, there.size)
            commands.copy(there, here.subspan(0, item_bytes))
            options = self._verify, self._dictionaries
            _native.decode(commands, there.address, results.address, _native.Limits(*shape), rest, *options)
            commands.copy(here.subspan(item_bytes, result_bytes), results)

        host = pinned.block.buffer.host_address
        self._items.write(host, output, sizes)
        named = weakref.ref(pinned.block), self._dictionaries and weakref.ref(self._dictionaries)
        with self._call.repeat(scratch.block, (shape, self._verify, named), record):
            results = wrap(pinned, _native.Span(host + item_bytes, result_bytes), BYTE, CPU)
            return results, offsets_of(sizes, self._count, output.size)
