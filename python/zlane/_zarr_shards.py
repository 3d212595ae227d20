"""Which chunks of each shard a selection needs, and where the shard's index says that they are."""

import math
from collections.abc import Sequence

import numcodecs
import numpy as np
from numpy.typing import NDArray

from ._chunked import ABSENT, CHUNK, Chunks
from ._errors import DecodeError, Status
from ._zarr_layout import Sharding

_CHECKSUM_BYTES = 4
_EMPTY = 2**64 - 1  # As both the offset and the size of a chunk that is not stored.


class Shards:
    """`grid` is that of a `Reading`. Shards are numbered in C order among those that it meets."""

    def __init__(self, sharding: Sharding, grid: Sequence[NDArray[np.int64]]) -> None:
        self._sharding = sharding
        self._entries_bytes = 16 * math.prod(sharding.chunks_per_shard)
        self.index_bytes = self._entries_bytes + _CHECKSUM_BYTES * sharding.index_has_checksum
        self.index_is_first = sharding.index_is_first
        self.grid: list[NDArray[np.int64]] = []
        """For each axis, the shards that the selection meets."""
        # For each axis and each of those shards: where its selected chunks are inside it, and what they add
        # to a place.
        self._inside: list[list[NDArray[np.int64]]] = []
        self._terms: list[list[NDArray[np.int64]]] = []
        for axis, (chunks, per_shard) in enumerate(zip(grid, sharding.chunks_per_shard, strict=True)):
            shards, firsts = np.unique(chunks // per_shard, return_index=True)
            stride = math.prod(map(len, grid[axis + 1 :]))
            self.grid.append(shards)
            self._inside.append(np.split(chunks % per_shard, firsts[1:]))
            self._terms.append(np.split(np.arange(len(chunks)) * stride, firsts[1:]))

    def list_chunks(self, shard: int, index: bytes | None, source: int, key: str) -> Chunks:
        """The selected chunks of a shard, which has no index if it is missing."""
        nth = np.unravel_index(shard, tuple(map(len, self.grid)))
        places = np.ravel(sum(np.ix_(*(terms[i] for terms, i in zip(self._terms, nth, strict=True)))))
        chunks = np.zeros(len(places), CHUNK)
        chunks["place"], chunks["source"] = places, ABSENT
        if index is None:
            return chunks
        inside = np.ix_(*(along[i] for along, i in zip(self._inside, nth, strict=True)))
        starts, sizes = self._entries(index, key)[inside].reshape(-1, 2).astype(np.uint64).T
        stored = (starts != _EMPTY) | (sizes != _EMPTY)
        # A store would take memory for any size that it is asked for, before the library could refuse it.
        if (stored & ((starts >= 2**62) | (sizes >= 2**32))).any():
            message = f"the index of shard {key!r} states an offset or a size that no chunk can have"
            raise DecodeError(message, Status.CORRUPT)
        chunks["source"][stored] = source
        chunks["start"], chunks["stop"] = starts, starts + sizes
        return chunks

    def _entries(self, index: bytes, key: str) -> NDArray[np.uint64]:
        if len(index) != self.index_bytes:
            message = f"shard {key!r} is truncated: it has {len(index)} bytes, and its index alone needs "
            raise DecodeError(message + str(self.index_bytes), Status.TRUNCATED)
        entries, checksum = index[: self._entries_bytes], index[self._entries_bytes :]
        if checksum and numcodecs.CRC32C.checksum(entries) != int.from_bytes(checksum, "little"):
            message = f"the index of shard {key!r} is damaged: its crc32c is wrong"
            raise DecodeError(message, Status.CHECKSUM_MISMATCH)
        order, per_shard = self._sharding.order, self._sharding.chunks_per_shard
        stored = np.frombuffer(entries, self._sharding.index_dtype).reshape(*(per_shard[i] for i in order), 2)
        return stored.transpose(*np.argsort(order), len(order))
