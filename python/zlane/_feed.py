"""Reading a binary file that may be a live pipe or socket, whose writer waits for its data to be read."""

import os
import selectors
import stat
import time
from typing import IO

READ_BYTES = 1 << 20

_PATIENCE = 0.05  # The longest that content waits in the decoder for more input, in seconds.
_PAUSE = 0.002  # A writer that is silent for this long has stopped for now.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Feed:
    """A decoder is fastest on much input at a time, so it is flushed only when a read could block."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._live = not (hasattr(file, "seekable") and file.seekable())
        # A buffered file's `read` would wait for all that is asked for.
        self._read = getattr(file, "read1", file.read) if self._live else file.read
        self._unflushed_since: float | None = None
        self._last_was_short = False

    def place(self) -> int | None:
        """Where the next read starts, if the file can come back there."""
        try:
            return None if self._live else self._file.tell()
        except (AttributeError, OSError):  # It says that it can seek, and cannot.
            return None

    def read(self) -> bytes:
        """What there is, which is empty only at the end."""
        data: bytes = self._read(READ_BYTES)
        if self._live and data:
            self._unflushed_since = self._unflushed_since or time.monotonic()
            self._last_was_short = len(data) < READ_BYTES
        return data

    def should_flush(self) -> bool:
        """Whether to pass on what has been read before reading more. It says so once for each time."""
        if self._unflushed_since is None:
            return False
        if time.monotonic() < self._unflushed_since + _PATIENCE and self._has_more():
            return False
        self._unflushed_since = None
        return True

    def _has_more(self) -> bool:
        try:
            descriptor = self._file.fileno()
            if stat.S_ISREG(os.fstat(descriptor).st_mode):
                return True
            with _Selector() as selector:
                selector.register(descriptor, selectors.EVENT_READ)
                return bool(selector.select(_PAUSE))
        except (AttributeError, OSError):  # It is not a file of the system's, or not one that can be asked.
            return not self._last_was_short
