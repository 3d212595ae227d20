"""Memory that is kept for the next call, as allocating a gigabyte takes a GPU longer than decoding one."""

import collections
import dataclasses
import operator
import threading
from collections.abc import Callable

from . import _native


@dataclasses.dataclass(eq=False, slots=True, weakref_slot=True)
class Block:
    buffer: _native.Buffer
    size: int
    pinned: bool
    # Another library has had it. That library lets go when its work is queued, and not when it is done.
    exported: bool = False
    # For `Call.repeat`: the work that last had it as scratch, and that work's commands if it came twice.
    last_work: tuple[object, _native.Commands | None] = None, None


_PREFERENCE = operator.attrgetter("exported", "size")


class Lease:
    """The use of a block, which ends with the last reference to this object."""

    __slots__ = ("_pool", "block")

    def __init__(self, pool: "Pool", block: Block) -> None:
        self._pool = pool
        self.block = block

    def __del__(self) -> None:
        self._pool.give_back(self.block)


def rounded(size: int) -> int:
    """Up by at most an eighth, so that requests of about one size share their blocks."""
    step = max(1 << size.bit_length() >> 4, 512)
    return max(-(-size // step), 1) * step


class Pool:
    _MOST_BLOCKS = 64  # Keeps the search short.

    def __init__(self, device: _native.Device, most_bytes: int, wait_for_others: Callable[[], None]) -> None:
        self._device = device
        self._most_bytes = most_bytes
        self._wait_for_others = wait_for_others
        self._idle: list[Block] = []  # Oldest first.
        self._idle_bytes = 0
        self._lock = threading.Lock()
        # The garbage collector can end a lease anywhere, even in a thread that holds the lock.
        self._returned: collections.deque[Block] = collections.deque()

    def take(self, size: int, pinned: bool) -> Lease:
        wanted = rounded(size)
        with self._lock:
            self._tidy()
            fitting = [b for b in self._idle if b.pinned == pinned and size <= b.size <= 2 * wanted]
            block = min(reversed(fitting), key=_PREFERENCE, default=None)  # Of equals, the last used.
            if block:
                self._idle.remove(block)
                self._idle_bytes -= block.size
        if not block:
            block = self._allocate(size, wanted, pinned)
        elif block.exported:
            self._wait_for_others()
            block.exported = False
        return Lease(self, block)

    def give_back(self, block: Block) -> None:
        if block.size > self._most_bytes:
            return
        self._returned.append(block)
        if self._lock.acquire(blocking=False):
            try:
                self._tidy()
            finally:
                self._lock.release()

    def clear(self) -> int:
        """Frees the idle blocks, and returns their bytes."""
        with self._lock:
            self._tidy()
            freed = self._idle_bytes
            self._idle, self._idle_bytes = [], 0
        return freed

    def _tidy(self) -> None:
        while self._returned:
            self._idle.append(self._returned.popleft())
            self._idle_bytes += self._idle[-1].size
        while self._idle_bytes > self._most_bytes or len(self._idle) > self._MOST_BLOCKS:
            self._idle_bytes -= self._idle.pop(0).size

    def _allocate(self, size: int, wanted: int, pinned: bool) -> Block:
        try:
            return Block(self._device.allocate(wanted, pinned), wanted, pinned)
        except MemoryError:
            self.clear()
        return Block(self._device.allocate(size, pinned), size, pinned)
