"""Decoding a batch into one array without gaps.

An item's place depends on the sizes of all before it, and only decoding tells a size for sure. So the first
pass runs with guessed sizes, which are right for frames that state theirs. It reports the true sizes whether
or not the items fit, and if they differ another pass runs with those.
"""

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._array import BYTE, Array, allocate, allocate_pinned
from ._call import Call
from ._errors import SCRATCH_TOO_SMALL, UNLIMITED, DecodeError, Status
from ._items import Column, Items, Measures, Sizes, offsets_of, total_of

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
        self._options = verify, dictionaries
        self.failures = Failures(len(items), cap, self._room)
        self._items = items.to_device(call)
        self._lengths = items.lengths  # A failed item's becomes zero, so that later passes skip it.
        self._input_bytes = sum(array.nbytes for array in items.arrays)
        self._measures: Measures | None = None
        if items.on_host():
            self._measure(items)

    def run(self, size_hint: Sizes | None) -> tuple[Array, Column]:
        """The content of the items that decode, and where each item starts in it."""
        if not len(self._items):
            return allocate(self._call.device, 0), np.zeros(1, np.int64)
        sizes = self._guess() if size_hint is None else size_hint
        if self._measures:
            sizes = np.minimum(sizes, self._measures.output_bytes)
        if self._cap != UNLIMITED:
            sizes = min(sizes, self._cap) if isinstance(sizes, int) else np.minimum(sizes, self._cap)
        while True:
            offsets = offsets_of(sizes, len(self._items))
            if self._out is None:
                output = allocate(self._call.device, int(offsets[-1]))
            else:
                output = self._out.view(BYTE)
                if offsets[-1] > self._room:
                    np.minimum(offsets, self._room, out=offsets)
            results = self._decode(output, offsets)
            if (size := _native.size_without_gaps(results._span.address, offsets)) is not None:
                offsets[-1] = size
                return output[:size], offsets
            del output
            sizes = self._learn(results.numpy().view(_RESULT), sizes)

    def _guess(self) -> Sizes:
        sizes = self._measures.output_bytes if self._measures else self._sampled_size()
        trusted = _TRUSTED_RATIO * self._input_bytes + _TRUSTED_BYTES
        return sizes if self._out is not None or total_of(sizes, len(self._items)) <= trusted else 0

    def _sampled_size(self) -> int:
        """Data is often cut into equal pieces. Their size, if two items on the device agree, else 0."""
        count = len(self._items)
        if count == 1 and self._out is not None:
            return self._room
        spans = [self._items.span(index) for index in {0, (count - 1) // 2}]
        if any(span.size > _SAMPLE_BYTES for span in spans):
            return 0
        with self._call.work() as work:
            samples = [work.fetch(span) for span in spans]
        sizes = {_native.output_bound(sample._span) for sample in samples}
        return sizes.pop() if len(sizes) == 1 else 0

    def _measure(self, on_host: Items) -> None:
        """Also fails the items that cannot fit, before they cost scratch and time."""
        self._measures = on_host.measure()
        least = self._measures.literals + _MIN_MATCH * self._measures.sequences
        too_large = (least > min(self._cap, self._room)) & (self._lengths != 0)
        if too_large.any():
            results = np.zeros(len(least), _RESULT)
            results["status"], results["size"] = Status.OUTPUT_TOO_SMALL, least
            self._fail(too_large, results)

    def _fail(self, failed: NDArray[np.bool_], results: NDArray[np.void]) -> None:
        self.failures.add(failed, results)
        self._lengths = np.where(failed, 0, self._lengths)
        if self._measures:
            for column in self._measures:
                column[self._lengths == 0] = 0

    def _learn(self, results: NDArray[np.void], sizes: Sizes) -> Column:
        """The sizes for the next pass."""
        status, found = results["status"], results["size"]
        if (status == SCRATCH_TOO_SMALL).any():
            if self._measures:
                raise ValueError("data changed while it was being decoded")
            self._measure(self._items.to_host(self._call))  # Unusual data, which the estimate did not cover.
            return np.where(self._lengths == 0, 0, sizes)
        failed = ((status != Status.OK) & (status != Status.OUTPUT_TOO_SMALL)) | (found > self._cap)
        sizes = np.where(failed, 0, found)
        without_room = (np.cumsum(sizes) > self._room) & (sizes != 0)
        status[without_room] = Status.OUTPUT_TOO_SMALL
        self._fail(failed | without_room, results)
        return np.where(without_room, 0, sizes)

    def _limits(self, output_bytes: int) -> _native.Limits:
        count = len(self._items)
        if self._measures:
            _, blocks, sequences, literals = (int(column.sum()) for column in self._measures)
            return _native.Limits(count, self._input_bytes, output_bytes, blocks, sequences, literals)
        # The library's own estimate, but highly compressible data has few sequences for its size.
        expected = output_bytes or _USUAL_RATIO * self._input_bytes
        share = min(expected, 2 * _USUAL_RATIO * self._input_bytes) // 6
        return _native.Limits(count, self._input_bytes, expected, None, share, share)

    def _decode(self, output: Array, offsets: Column) -> Array:
        """One pass, and its results on the host."""
        count = len(self._items)
        item_bytes = count * _native.ITEM_BYTES
        host, pinned = allocate_pinned(self._call.device, item_bytes + count * _RESULT.itemsize)
        inputs = *self._items.addresses(), self._lengths
        _native.write_items(host._span.address, *inputs, output._span.address, offsets)
        with self._call.work() as work:
            # Every stage reads the items, so they move to the device. The results are written only once.
            items = work.scratch(item_bytes)
            work.commands.copy(items, pinned.subspan(0, item_bytes))
            batch = items.address, pinned.address + item_bytes, self._limits(int(offsets[-1]))
            _native.decode(work.commands, work.scratch, *batch, *self._options)
        return host[item_bytes:]
