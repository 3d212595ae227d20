"""Keeps exceptions from holding the caller's memory.

A traceback holds its frames, and they hold views of the arguments. While such a view lives, an `mmap` cannot
be closed and a `bytearray` cannot be resized, so leaving `with mmap(...)` would replace the real error with a
`BufferError`. Clearing the frames is not enough, since a frame also holds its function's closure.
"""

import functools
import sys
import traceback
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def drop_frames(error: BaseException, callers: BaseException | None = None) -> None:
    """Takes the frames from an exception and from those that led to it, except the one that is `callers`."""
    chain: list[BaseException | None] = [error]
    while chain:
        link = chain.pop()
        if link is None or link is callers or link.__traceback__ is None:
            continue
        frames = [frame for frame, _ in traceback.walk_tb(link.__traceback__)]
        # zlane's own messages name their cause. An error in other code, such as a file's `read`, may not.
        if isinstance(link, Exception) and not frames[-1].f_globals.get("__name__", "").startswith("zlane."):
            link.add_note("Raised at:\n" + "".join(traceback.format_tb(link.__traceback__)).rstrip())
        link.__traceback__ = None
        chain += [link.__cause__, link.__context__]


def raises_without_frames(function: Callable[P, T]) -> Callable[P, T]:
    """For every public function that borrows memory. Its tracebacks end at the caller, as a builtin's do."""

    @functools.wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        callers = sys.exception()
        try:
            return function(*arguments, **options)
        except BaseException as error:
            drop_frames(error, callers)
            raise  # A bare `raise` does not put this frame, which holds the arguments, back in.

    return call
