"""What Zstandard data holds, from its headers alone."""

from typing import NamedTuple

from ._call import ArrayLike
from ._input import Trailing, opened, trailing_rule
from ._tracebacks import raises_without_frames


class Frame(NamedTuple):
    """One frame. A skippable one has only an offset and a size."""

    offset: int
    """Where it starts in the data."""
    size: int
    """Its bytes there, with its header and checksum."""
    skippable: bool
    content_size: int | None
    """What it says that it decodes to, if it says."""
    window_size: int
    dictionary_id: int
    """0 if it names none."""
    checksum: int | None


@raises_without_frames
def frames(data: ArrayLike, *, trailing: Trailing = "error") -> list[Frame]:
    """The frames of a buffer, an array or a path such as a `pathlib.Path`. Nothing is decoded.

    Raises `DecodeError` for a damaged header, an early end, or other data unless `trailing` is "ignore".
    """
    rule = trailing_rule(trailing)
    with opened(data) as (source, read_at):
        return [Frame(*fields) for fields in source.frames(read_at, rule)]
