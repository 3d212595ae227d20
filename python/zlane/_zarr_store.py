"""From a Zarr store to the C++ library, in batches of bounded size.

The library opens the files of a local store itself. Any other store is asked for the bytes.
"""

import asyncio
import errno
import itertools
import math
import os
from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.abc.store import RangeByteRequest, SuffixByteRequest
from zarr.core.buffer import cpu
from zarr.core.common import concurrent_map
from zarr.storage import LocalStore

from ._chunked import ABSENT, SOURCE_END, Chunks, Reading, Source, whole_sources
from ._zarr_layout import Sharding
from ._zarr_shards import Shards
from ._zarr_sizes import configured_batch_size

_LISTED_CHUNKS = 1 << 16  # At a time, which bounds the memory for names and tables.
_FETCHED_BYTES = 256 << 20  # The content of a batch that the host has to hold.
_MISSING = errno.ENOENT, errno.EISDIR, errno.ENOTDIR  # What a `LocalStore` takes for a missing key.


class Batch(NamedTuple):
    sources: Sequence[Source]
    keys: list[str]
    """The key that each source comes from."""
    chunks: Chunks


class StoreReading:
    """The chunks of a `Reading`. A store that `is_local` takes one call of `place_files`.

    For any other, each batch that `batches` yields is for `place`. Both take a key for each point of
    `grid`, in C order.
    """

    def __init__(self, reading: Reading, sharding: Sharding | None, store: Any) -> None:
        self._reading = reading
        self._shards = sharding and Shards(sharding, reading.grid)
        self._store = store
        self.is_local = type(store) is LocalStore  # A subclass may read in a way of its own.
        self.grid = self._shards.grid if self._shards else reading.grid
        """For each axis, the stored objects that the selection meets: shards, or else chunks."""
        self.missing: set[str] = set()
        """The keys that the store has turned out not to have."""

    def place(self, batch: Batch) -> None:
        """Raises for the first chunk that fails."""
        for failure in self._reading.place(batch.sources, batch.chunks):
            chunk = batch.chunks[failure.index]
            key = batch.keys[chunk["source"]]
            if not self._shards and failure.errno in _MISSING:
                self.missing.add(key)
            elif self._shards:
                inside = self._reading.coordinates(int(chunk["place"]))
                raise failure.error_about([f"chunk {inside}, in shard {key!r}"])
            else:
                raise failure.error_about([f"chunk {key!r}"])

    def place_files(self, keys: Iterable[str]) -> None:
        root, shards = os.path.join(self._store.root, ""), self._shards
        for first, listed in self._in_groups(iter(keys)):
            paths = [root + key for key in listed]
            indexes = [_read_index(path, shards) for path in paths] if shards else []
            self.place(Batch(paths, listed, self._list_chunks(first, listed, indexes)))

    async def batches(self, keys: Iterable[str]) -> AsyncGenerator[Batch]:
        """While a batch is out, the next is fetched."""
        batches = self._fetch_batches(iter(keys))
        coming = asyncio.ensure_future(anext(batches, None))
        try:
            while batch := await coming:
                coming = asyncio.ensure_future(anext(batches, None))
                yield batch
        finally:
            coming.cancel()
            await asyncio.gather(coming, return_exceptions=True)
            await batches.aclose()

    async def _fetch_batches(self, keys: Iterator[str]) -> AsyncGenerator[Batch]:
        for first, listed in self._in_groups(keys):
            indexes = await self._fetch_indexes(self._shards, listed) if self._shards else []
            for part in self._split(self._list_chunks(first, listed, indexes)):
                yield await self._fetch(listed, part)

    def _in_groups(self, keys: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
        """As many keys at a time as make a table of bounded size, each group with the number of its first."""
        at_once = max(16 * _LISTED_CHUNKS // self._shards.index_bytes, 1) if self._shards else _LISTED_CHUNKS
        for first in range(0, math.prod(map(len, self.grid)), at_once):
            yield first, list(itertools.islice(keys, at_once))

    def _list_chunks(self, first: int, keys: list[str], indexes: list[bytes | None]) -> Chunks:
        """`indexes` has one for each key, if those are shards."""
        if not (shards := self._shards):
            return whole_sources(np.arange(first, first + len(keys)))
        self.missing.update(key for key, index in zip(keys, indexes, strict=True) if index is None)
        return np.concatenate(
            [shards.list_chunks(first + i, indexes[i], i, key) for i, key in enumerate(keys)]
        )

    async def _fetch_indexes(self, shards: Shards, keys: list[str]) -> list[bytes | None]:
        size = shards.index_bytes
        wanted = RangeByteRequest(0, size) if shards.index_is_first else SuffixByteRequest(size)
        found = await self._get([(key, wanted) for key in keys])
        return [None if index is None else index.tobytes() for index in found]

    async def _get(self, requests: list[tuple[str, Any]]) -> list[NDArray[Any] | None]:
        async def get(key: str, byte_range: Any) -> NDArray[Any] | None:
            found = await self._store.get(key, prototype=cpu.buffer_prototype, byte_range=byte_range)
            return None if found is None else np.ascontiguousarray(found.as_numpy_array())

        return await concurrent_map(requests, get, zarr.config.get("async.concurrency"))

    def _split(self, chunks: Chunks) -> Iterator[Chunks]:
        """In the order in which they are stored. An index may state any size, so that counts as well."""
        chunks = chunks[np.lexsort((chunks["start"], chunks["source"]))]
        stated = np.where(chunks["stop"] == SOURCE_END, 0, chunks["stop"] - chunks["start"])
        least = self._reading.layout.chunk_bytes
        if not self._shards:  # Each chunk is a request, and `batch_size` bounds those.
            least = max(least, math.ceil(_FETCHED_BYTES / configured_batch_size()))
        costs = np.clip(stated, min(least, _FETCHED_BYTES), _FETCHED_BYTES).astype(np.int64)
        batch_numbers = (np.cumsum(costs) - costs) // _FETCHED_BYTES
        return iter(np.split(chunks, np.flatnonzero(np.diff(batch_numbers)) + 1))

    async def _fetch(self, keys: list[str], chunks: Chunks) -> Batch:
        """Chunks that follow one another in a shard take one request."""
        stored = chunks[chunks["source"] != ABSENT]
        follows = (stored["source"][1:] == stored["source"][:-1]) & (
            stored["start"][1:] == stored["stop"][:-1]
        )
        runs = np.split(stored, np.flatnonzero(~follows) + 1) if len(stored) else []
        requests = [
            (
                keys[run["source"][0]],
                self._shards and RangeByteRequest(run["start"].item(0), run["stop"].item(-1)),
            )
            for run in runs
        ]
        sources: list[Source] = []
        for run, (key, _), found in zip(runs, requests, await self._get(requests), strict=True):
            if found is None and not self._shards:
                self.missing.add(key)
            run["source"] = ABSENT if key in self.missing else len(sources)
            run["stop"] -= run["start"][0]
            run["start"] -= run["start"][0]
            sources.append(np.empty(0, np.uint8) if found is None else found)
        absent = chunks[chunks["source"] == ABSENT]
        return Batch(sources, [key for key, _ in requests], np.concatenate([stored, absent]))


def _read_index(path: str, shards: Shards) -> bytes | None:
    size = shards.index_bytes
    try:
        with open(path, "rb") as file:
            length = os.fstat(file.fileno()).st_size
            file.seek(0 if shards.index_is_first else max(length - size, 0))
            return file.read(min(size, length))
    except OSError as error:
        if error.errno in _MISSING:
            return None
        raise
