"""Statuses, and the exceptions that stand for them."""

import enum
import operator
from typing import Any, TypeVar

E = TypeVar("E", bound=enum.Enum)


class Status(enum.IntEnum):
    """What became of an item. The numbers are those of the C++ library, and never change."""

    OK = 0
    NOT_ZSTANDARD = 1
    TRUNCATED = 2
    CORRUPT = 3
    CHECKSUM_MISMATCH = 4
    OUTPUT_TOO_SMALL = 5
    DICTIONARY_NEEDED = 6
    WINDOW_TOO_LARGE = 7
    UNREADABLE = 9


_INVALID_ARGUMENT = 64
_OUT_OF_MEMORY = 66


class DecodeError(ValueError):
    """Input that does not decode. `index` is the item's place in its batch, and 0 outside a batch."""

    def __init__(self, message: str, status: Status, index: int = 0) -> None:
        super().__init__(message)
        self.status = status
        self.index = index

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.status, self.index), self.__dict__


class DeviceError(RuntimeError):
    """A device is missing, or its driver failed."""


def error_for(code: int, message: str) -> Exception:
    """The exception for a failure of the C++ library. The extension module calls this."""
    if code <= Status.WINDOW_TOO_LARGE:
        return DecodeError(message, Status(code))
    if code == Status.UNREADABLE:
        return OSError(message)
    return {_INVALID_ARGUMENT: ValueError, _OUT_OF_MEMORY: MemoryError}.get(code, DeviceError)(message)


UNLIMITED = 2**62


def byte_count(name: str, value: int | None, default: int = UNLIMITED) -> int:
    """Checks an optional number of bytes."""
    if value is None:
        return default
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number of bytes, not {type(value).__name__}")
    if value < 0:
        raise ValueError(f"{name} is {value}, and must not be negative")
    return min(operator.index(value), UNLIMITED)


def choose(name: str, value: str, choices: type[E]) -> E:
    """The member that an argument names."""
    if not isinstance(value, str) or value not in choices.__members__:
        raise ValueError(f"{name} is {value!r}, and must be {' or '.join(map(repr, choices.__members__))}")
    return choices[value]
